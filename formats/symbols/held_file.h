#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/os/file.h"

namespace symbolicate {

/// A symbol file that is read long after it was opened, and may be renamed or removed meanwhile.
///
/// Any number can be held at once. The largest keep their descriptors, up to a quarter of what the
/// process may have. The others are pinned by a mapping, and are opened again for each use.
/// Any number of threads may use it.
class HeldFile {
 public:
  /// `path` is empty for a scratch copy.
  HeldFile(File file, std::string path);
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The file's first bytes, which hold its id.
  [[nodiscard]] const std::string& head() const { return head_; }
  /// What it takes of the temporary directory.
  [[nodiscard]] std::uint64_t scratch_bytes() const { return path_.empty() ? stamp_.size : 0; }

  /// Calls `read`. Throws Error if the file has been written over by the end of that, since what
  /// was read may then be of another build.
  void use(const std::function<void(const File&)>& read) const;
  [[nodiscard]] bool is_intact() const;

 private:
  [[nodiscard]] std::shared_ptr<const File> open() const;
  [[nodiscard]] bool is_intact(const File& file) const;
  void give_up_descriptor();

  std::string path_;
  FileStamp stamp_;
  std::string head_;
  std::shared_ptr<const File> file_;  ///< Null once `pin_` is set.
  std::optional<MappedFile> pin_;
};

}  // namespace symbolicate
