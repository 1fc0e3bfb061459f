#pragma once

#include <memory>
#include <optional>
#include <span>

#include "base/bytes/stream.h"
#include "base/thread_budget.h"
#include "model/file_finder.h"
#include "model/profile.h"
#include "symbolicate/options.h"

namespace symbolicate {

struct ReadContext {
  const Options& options;
  ThreadBudget& budget;
  /// Whether the reader should set `Profile::rewriter`, if its format has one.
  bool for_rewriting = false;
  /// Whether the user named this very file, and not a zip or directory that holds it.
  bool named_by_user = true;
  /// Set by `read_profile`: a byte-order mark gave the encoding, and the stream is now UTF-8.
  bool known_utf8 = false;
  /// Finds the binaries and side files that a recording refers to. Null if there is no search.
  const FileFinder* finder = nullptr;
  /// The file that is being read, for a reader that needs a second pass. Null for a mere stream.
  const FileRef* file = nullptr;
  /// Whether it will be written whole as pprof, which a reader may have a `Profile::rewriter` for.
  bool for_pprof = false;
  /// The further files of the same recording.
  std::span<const FileRef> parts{};
};

/// Reads a profile of any format, plain or gzipped, recognised by its content. Gives nothing for a
/// file of another kind, and throws Error for a profile that is past salvaging.
[[nodiscard]] std::optional<Profile> read_profile(std::unique_ptr<Stream> source,
                                                  ReadContext context);

}  // namespace symbolicate
