#pragma once

#include <zip.h>

#include <cstdint>
#include <exception>
#include <span>

#include "base/bytes/buffer.h"
#include "base/os/file.h"

namespace symbolicate {

/// Lets libzip read a `File`, and keeps the true cause when that fails.
class ZipSource {
 public:
  explicit ZipSource(File file) : file_(std::move(file)), size_(file_.size()) {}
  ZipSource(const ZipSource&) = delete;
  ZipSource& operator=(const ZipSource&) = delete;

  /// A handle that must not outlive this; null if the file has no intact directory.
  [[nodiscard]] zip_t* open();
  /// Throws, once, what a read has thrown.
  void rethrow_failure();
  [[nodiscard]] const File& file() const { return file_; }

 private:
  zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t size);
  std::size_t read(std::span<char> into);

  File file_;
  std::uint64_t size_;
  std::uint64_t position_ = 0;
  Buffer window_;  ///< libzip reads a directory in pieces of a few bytes.
  std::uint64_t window_start_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
};

}  // namespace symbolicate
