#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes/stream.h"
#include "base/os/environment.h"
#include "symbolicate/report.h"

namespace symbolicate {

/// A fresh directory that is made on first use and removed with all in it: by the destructor, or
/// by `remove_scratch_files`. Any number of threads may use it.
class Scratch {
 public:
  /// To publish a file by renaming it, `parent` must be on its destination's file system.
  explicit Scratch(std::string parent = temporary_directory());
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// A path in the directory that has not been given out before. Nothing is there yet.
  [[nodiscard]] std::string new_path();
  /// Copies the rest of `stream` to a `new_path`, and returns that.
  [[nodiscard]] std::string store(Stream& stream);
  /// Removes the directory now, and says so if that fails.
  std::optional<Warning> remove();

 private:
  std::mutex mutex_;
  std::string parent_;
  std::string path_;
  unsigned long paths_given_ = 0;
};

/// Replaces the file at `path` whole or not at all. A device or pipe is simply written to.
void write_file_atomically(const std::string& path, std::string_view bytes);

}  // namespace symbolicate
