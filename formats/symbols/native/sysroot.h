#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/paths.h"

namespace symbolicate {

/// Another machine's files, in a folder of this one. Paths are resolved as that machine would:
/// neither ".." nor a link leads out of the folder.
class Sysroot {
 public:
  explicit Sysroot(const std::string& folder);

  /// Whether it is this machine's own root.
  [[nodiscard]] bool is_host() const { return root_.empty(); }
  /// Where the regular file is that the other machine calls `path`. A Windows path matches in
  /// any letter case, and loses its drive unless this is the root of a Windows machine.
  [[nodiscard]] std::optional<std::string> find_file(std::string_view path) const;
  /// The paths, as the other machine calls them, of what is in its folder `path`, in order.
  [[nodiscard]] std::vector<std::string> list(std::string_view path) const;
  /// What the other machine calls `real`, a `real_path` of this one; nothing if it lies outside.
  [[nodiscard]] std::optional<std::string> inner_path(std::string_view real) const;

 private:
  [[nodiscard]] std::optional<std::string> resolve(std::string_view path) const;

  std::string root_;  ///< Without a final slash.
};

/// "/usr/lib/debug/.build-id/ab/cdef.debug" for the build id "abcdef".
[[nodiscard]] std::string build_id_debug_path(std::string_view build_id);

}  // namespace symbolicate
