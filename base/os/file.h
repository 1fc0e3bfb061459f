#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/os/paths.h"

namespace symbolicate {

/// An open file. Errors give the cause; the caller adds the name. A failure to write is always a
/// `MachineError`, since no data is to blame for it.
class File {
 public:
  /// Opens any readable file, a pipe too: for what the user named.
  [[nodiscard]] static File open(const std::string& path);
  /// Refuses, without blocking, all but a regular file: for a path that came from a profile.
  [[nodiscard]] static File open_regular(const std::string& path);
  /// Opens a device or pipe that the user named as an output.
  [[nodiscard]] static File open_for_writing(const std::string& path);
  /// Makes a file that must not exist yet, for writing and reading.
  [[nodiscard]] static File create(const std::string& path);
  /// A file without a name in the temporary directory; not even a kill leaves it behind.
  [[nodiscard]] static File anonymous();
  [[nodiscard]] static File standard_input();
  [[nodiscard]] static File standard_output();

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  [[nodiscard]] FileStamp stamp() const;
  /// 0 for a pipe.
  [[nodiscard]] std::uint64_t size() const { return stamp().size; }
  /// Reads on from the last read; 0 at the end.
  std::size_t read(std::span<char> into) const;
  /// Whether `read` will return at once, or will within that time.
  [[nodiscard]] bool becomes_readable(std::chrono::milliseconds patience) const;
  /// Fills `into`, or as much as the file holds. Any number of threads may call it.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
  /// Writes on from the last write. A closed pipe is an Error, not a signal.
  void write(std::string_view bytes) const;

  /// How this folder's implementations, and nothing else, reach the system's handle.
  struct Native;

 private:
  File(std::intptr_t handle, std::string folder = {});

  static constexpr std::intptr_t no_handle = -1;

  std::intptr_t handle_ = no_handle;
  std::string folder_;  ///< Of a file that we made, for the errors of writing to it.
  /// Where `read_at` moves the system's own position.
  mutable std::uint64_t read_position_ = 0;
};

/// A file's bytes, mapped for reading. Pages that are touched count as our memory.
class MappedFile {
 public:
  explicit MappedFile(const File& file);
  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }

 private:
  std::size_t size_;
  std::shared_ptr<const char> data_;
};

/// For a library that fails without saying why: throws MachineError, of `action`, if the cause may
/// be that `count` more files cannot be opened.
void require_spare_descriptors(std::string_view action, unsigned count = 1);

/// Waits until no other process holds `folder`, and holds it until the file is closed. Where the
/// file system has no locks, it does not wait.
[[nodiscard]] File lock_folder(const std::string& folder);

}  // namespace symbolicate
