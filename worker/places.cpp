#include "worker/places.h"

#include <algorithm>

#include "base/bytes/file.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate::worker {

void Places::add(const Sysroot& root, std::string_view path, Paths& found) const {
  auto file = root.find_file(path);
  const FileStamp stamp = stamp_of(file.value_or(""));
  remember([root, path = std::string(path), stamp] {
    return stamp_of(root.find_file(path).value_or("")) == stamp;
  });
  if (file) {
    const std::scoped_lock lock(looks_->mutex);
    looks_->files.emplace(*file, stamp);
  }
  if (file && std::ranges::find(found, *file) == found.end()) {
    found.push_back(std::move(*file));
  }
}

void Places::remember(std::function<bool()> repeat) const {
  const std::scoped_lock lock(looks_->mutex);
  looks_->repeats.push_back(std::move(repeat));
}

void Places::check_not_overwritten() const {
  const std::scoped_lock lock(looks_->mutex);
  for (const auto& [path, then] : looks_->files) {
    // One that was replaced or removed is still mapped as it was.
    const FileStamp now = stamp_of(path);
    if (now.device == then.device && now.inode == then.inode &&
        (now.size != then.size || now.modified_ns != then.modified_ns)) {
      throw Error(path + " has changed while in use");
    }
  }
}

bool Places::are_unchanged() const {
  const std::scoped_lock lock(looks_->mutex);
  return std::ranges::all_of(looks_->repeats, [](const auto& repeat) { return repeat(); });
}

Places::Places(const protocol::Source& source) : sysroot_(source.sysroot), system_(source.system) {
  if (!source.path.empty()) {
    locate(source.path);
  }
}

Places Places::around(const std::string& path) const {
  Places places = *this;
  places.locate(path);
  return places;
}

void Places::locate(const std::string& path) {
  const std::string real = real_path(path);
  const bool is_in_sysroot = !sysroot_.is_host() && sysroot_.inner_path(real);
  home_ = is_in_sysroot ? sysroot_ : Sysroot(root_of(real));
  path_ = home_.inner_path(real).value_or(real);
}

std::string Places::folder() const { return path_.substr(0, path_.rfind('/')); }

void Places::beside(std::string_view name, Paths& found) const {
  if (!path_.empty()) {
    add(home_, folder() + "/" + std::string(name), found);
  }
}

void Places::within(std::string_view folder, Paths& found) const {
  const Paths paths = home_.list(folder);
  remember(
      [root = home_, folder = std::string(folder), paths] { return root.list(folder) == paths; });
  for (const std::string& path : paths) {
    add(home_, path, found);
  }
}

void Places::in_system(std::string_view path, Paths& found) const {
  if (system_) {
    add(sysroot_, path, found);
  }
}

void Places::recorded(std::string_view path, Paths& found) const {
  if (path.starts_with('/')) {
    add(home_, path, found);
  } else {
    beside(path, found);
  }
  beside(base_name(path), found);
  in_system(path, found);
}

}  // namespace symbolicate::worker
