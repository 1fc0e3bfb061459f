#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/bytes/stream.h"
#include "base/os/paths.h"

namespace symbolicate {

/// A file wherever it lies: on disk, in an archive or in memory. It keeps its archive open.
struct FileRef {
  /// Relative to its directory or archive, and untrusted: never a path to open or create.
  std::string name{};
  /// For messages: "symbols/libxul.so.sym", "symbols.zip!/libxul.so/ID/libxul.so.sym".
  std::string location{};
  /// Where these very bytes are a file on disk; else empty.
  std::string path{};
  /// Opens it from its start. Any number of threads may call it.
  std::function<std::unique_ptr<Stream>()> open{};
  /// Of the outermost archive on disk that holds it, when that was opened; else zero.
  FileStamp archive{};
};

/// The regular file at `path`.
[[nodiscard]] FileRef file_on_disk(const std::string& path);
/// `bytes`, which must outlive the result unless `owner` keeps them.
[[nodiscard]] FileRef file_in_memory(const std::string& name, std::string_view bytes,
                                     std::shared_ptr<const void> owner = {});

/// The regular files in a directory, by name. Links to directories are not followed.
[[nodiscard]] std::vector<FileRef> list_directory(const std::string& path, bool recursive);

}  // namespace symbolicate
