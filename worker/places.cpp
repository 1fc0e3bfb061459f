#include "worker/places.h"

#include <algorithm>

#include "base/text.h"

namespace symbolicate::worker {
namespace {

void add(const Sysroot& root, std::string_view path, Paths& found) {
  if (auto file = root.find_file(path); file && std::ranges::find(found, *file) == found.end()) {
    found.push_back(std::move(*file));
  }
}

}  // namespace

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
  const auto inner = sysroot_.inner_path(real);
  home_ = inner ? sysroot_ : Sysroot("/");
  path_ = inner.value_or(real);
}

std::string Places::folder() const { return path_.substr(0, path_.rfind('/')); }

void Places::beside(std::string_view name, Paths& found) const {
  if (!path_.empty()) {
    add(home_, folder() + "/" + std::string(name), found);
  }
}

void Places::within(std::string_view folder, Paths& found) const {
  for (const std::string& path : home_.list(folder)) {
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
