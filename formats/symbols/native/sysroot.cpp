#include "formats/symbols/native/sysroot.h"

#include <algorithm>

#include "base/bytes/file.h"
#include "base/text.h"

namespace symbolicate {
namespace {

/// As many as Linux follows in one path.
constexpr int max_links = 40;

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (FolderEntry& entry : list_folder(folder + "/").entries) {
    names.push_back(std::move(entry.name));
  }
  return names;
}

std::string spelling_in(const std::string& folder, std::string name) {
  if (!path_exists(folder + "/" + name)) {
    for (std::string& other : names_in(folder)) {
      if (equals_ignoring_case(other, name)) {
        return std::move(other);
      }
    }
  }
  return name;
}

bool has_drive(std::string_view path) {
  return path.size() > 2 && path[0] != '/' && path[1] == ':';
}

/// A Windows path less its volume, which the kernel has its own names for, and with slashes.
std::string path_on_volume(std::string_view path) {
  consume_prefix(path, R"(\??\)");
  std::string rest(path.substr(has_drive(path) ? 2 : 0));
  std::ranges::replace(rest, '\\', '/');
  const std::string lower = to_lower(rest);
  if (lower.starts_with("/systemroot/")) {
    rest.replace(0, rest.find('/', 1), "/Windows");
  } else if (constexpr std::string_view volume = "/device/harddiskvolume";
             lower.starts_with(volume)) {
    rest.erase(0, rest.find('/', volume.size()));
  }
  return rest;
}

}  // namespace

Sysroot::Sysroot(const std::string& folder) : root_(folder == "/" ? folder : real_path(folder)) {
  if (root_.ends_with('/')) {
    root_.pop_back();
  }
}

std::optional<std::string> Sysroot::resolve(std::string_view path) const {
  if (contains(path, std::string_view("\0", 1))) {
    return std::nullopt;
  }
  const bool windows = has_drive(path) || path.starts_with('\\');
  std::string rest = windows ? path_on_volume(path) : std::string(path);
  const std::string top = is_host() ? local_volume_of(path) : root_;
  std::string here = top;
  for (int links = 0; !rest.empty();) {
    std::string_view after = rest;
    const std::string name(take_until(after, '/'));
    rest = std::string(after);
    if (name == "..") {
      here.resize(here.size() > top.size() ? here.rfind('/') : top.size());
    } else if (!name.empty() && name != ".") {
      const std::string next = here + "/" + (windows ? spelling_in(here, name) : name);
      const auto target = link_target(next);
      if (target == "") {
        here = next;
      } else if (!target || ++links > max_links) {
        return std::nullopt;
      } else {
        here.resize(target->starts_with('/') ? top.size() : here.size());
        rest.insert(0, *target + "/");
      }
    }
  }
  return here;
}

std::optional<std::string> Sysroot::find_file(std::string_view path) const {
  const auto file = resolve(path);
  // Only a regular file has a size. Those of /proc, where a read may block, claim to be empty.
  return file && stamp_of(*file).size > 0 ? file : std::nullopt;
}

std::vector<std::string> Sysroot::list(std::string_view path) const {
  const auto folder = resolve(path);
  auto paths = folder ? names_in(*folder) : std::vector<std::string>{};
  for (std::string& name : paths) {
    name = join_path(path, name);
  }
  return paths;
}

std::optional<std::string> Sysroot::inner_path(std::string_view real) const {
  return consume_prefix(real, root_) && real.starts_with('/') ? std::optional(std::string(real))
                                                              : std::nullopt;
}

std::string build_id_debug_path(std::string_view build_id) {
  std::string digits = to_lower(build_id);
  digits.insert(std::min<std::size_t>(2, digits.size()), "/");
  return "/usr/lib/debug/.build-id/" + digits + ".debug";
}

}  // namespace symbolicate
