#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/paths.h"
#include "formats/symbols/native/protocol.h"
#include "formats/symbols/native/sysroot.h"

namespace symbolicate::worker {

using Paths = std::vector<std::string>;

/// Where the companions of one file may be. Each function adds the regular files that it finds.
class Places {
 public:
  explicit Places(const protocol::Source& source);
  /// The places of a companion that was found at `path`.
  [[nodiscard]] Places around(const std::string& path) const;

  /// The file's own path and folder, within the sysroot if it lies there; empty for a mere copy.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string folder() const;

  /// `name`, relative to the file's folder.
  void beside(std::string_view name, Paths& found) const;
  /// The files in `folder`, a path as `path()` is.
  void within(std::string_view folder, Paths& found) const;
  /// `path` on the profiled machine, unless the system is not to be searched.
  void in_system(std::string_view path, Paths& found) const;
  /// A path that was written into the file when it was built: there, or beside the file.
  void recorded(std::string_view path, Paths& found) const;

  /// Whether each look so far, here or `around`, would still find the same files, as they were.
  [[nodiscard]] bool are_unchanged() const;
  /// Throws Error if a file that was found has been written over since.
  void check_not_overwritten() const;

 private:
  struct Looks {
    std::mutex mutex;
    std::vector<std::function<bool()>> repeats;  ///< Each tells whether it finds what it did.
    std::map<std::string, FileStamp> files;
  };

  void add(const Sysroot& root, std::string_view path, Paths& found) const;
  void remember(std::function<bool()> repeat) const;
  void locate(const std::string& path);

  Sysroot sysroot_;
  bool system_;
  Sysroot home_{"/"};  ///< The root that `path_` is in.
  std::string path_;
  std::shared_ptr<Looks> looks_ = std::make_shared<Looks>();
};

}  // namespace symbolicate::worker
