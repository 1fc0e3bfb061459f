#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/bytes/file_ref.h"
#include "symbolicate/job.h"
#include "symbolicator/session.h"

namespace symbolicate {

/// One of the inputs that the user named.
struct OpenInput {
  std::string name{};               ///< As given, but without credentials.
  bool is_collection = false;       ///< A zip or a directory.
  std::string error{};              ///< Why it could not be opened; else empty.
  std::string truncation{};         ///< What a zip that is cut short has lost; else empty.
  std::string path{};               ///< Where it is on disk; else empty.
  SourceChain sources{};            ///< The symbols that travel with it.
  bool is_part_of_another = false;  ///< It is among the `parts` of another input's file.
};

/// A file that may be a profile.
struct InputFile {
  std::size_t input = 0;  ///< In `Batch::inputs`.
  FileRef file{};
  /// Its path within its input, or its own name, made safe to create under a directory.
  std::string relative_path{};
  std::vector<FileRef> parts{};  ///< The further files of the same recording.
};

struct Batch {
  std::vector<OpenInput> inputs;
  std::vector<InputFile> files;
};

/// Lists the inputs' files. Throws UsageError if there is no input, or one does not exist.
[[nodiscard]] Batch open_inputs(Session& session, std::span<const Input> inputs);

}  // namespace symbolicate
