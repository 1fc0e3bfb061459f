#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes/stream.h"

namespace symbolicate {

/// An open file. Errors give the cause; the caller adds the name.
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

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// 0 for a pipe.
  [[nodiscard]] std::uint64_t size() const;
  /// Reads on from the last read; 0 at the end.
  std::size_t read(std::span<char> into) const;
  /// Fills `into`, or as much as the file holds. Any number of threads may call it.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> into) const;
  /// Writes on from the last write. A closed pipe is an Error, not a signal.
  void write(std::string_view bytes) const;

 private:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  int descriptor_;
};

[[nodiscard]] std::unique_ptr<Stream> stream_of(File file);
/// Writes the rest of `stream` to `file`.
void copy_stream(Stream& stream, const File& file);

/// A file's bytes, mapped for reading. Pages that are touched count as our memory.
class MappedFile {
 public:
  explicit MappedFile(const File& file);
  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }

 private:
  std::size_t size_;
  std::shared_ptr<const char> data_;
};

/// The type of what is at `path`, following links. False for what cannot be examined.
[[nodiscard]] bool path_exists(const std::string& path);
[[nodiscard]] bool is_directory(const std::string& path);
[[nodiscard]] bool is_regular_file(const std::string& path);
/// Device and inode, to tell whether two paths are one file; empty if there is no such file.
[[nodiscard]] std::string file_identity(const std::string& path);

/// "folder/name", with one slash between them.
[[nodiscard]] std::string join_path(std::string_view folder, std::string_view name);
/// The folder that holds `path`; "." for a bare name.
[[nodiscard]] std::string parent_path(const std::string& path);
/// Makes `path` and its parents.
void make_directories(const std::string& path);
/// Renames `from` over `to` in one step, making the folders above `to`.
void publish_file(const std::string& from, const std::string& to);
/// Whether `name`, from an untrusted file, is one path component that stays in its folder.
[[nodiscard]] bool is_safe_file_name(std::string_view name);

}  // namespace symbolicate
