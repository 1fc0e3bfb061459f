#include "base/bytes/scratch.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/bytes/file.h"
#include "base/errors.h"
#include "symbolicate/symbolicator.h"

namespace symbolicate {
namespace {

/// The scratch directories that exist in this process.
struct Registry {
  std::mutex mutex;
  std::set<std::string> paths;
  bool closed = false;
};

/// Never destroyed, since a signal may come while the program exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

Scratch::Scratch(std::string parent) : parent_(std::move(parent)) {}

Scratch::~Scratch() { remove(); }

std::string Scratch::new_path() {
  const std::scoped_lock lock(mutex_, registry().mutex);
  if (registry().closed) {
    throw Cancelled();
  }
  if (path_.empty()) {
    if (parent_ != temporary_directory()) {  // That is not ours to make.
      make_directories(parent_);
    }
    path_ = make_unique_directory(join_path(parent_, scratch_prefix));
    registry().paths.insert(path_);
  }
  return join_path(path_, std::to_string(++paths_given_));
}

std::string Scratch::store(Stream& stream) {
  std::string path = new_path();
  const File file = File::create(path);
  copy_stream(stream, file);
  return path;
}

std::optional<Warning> Scratch::remove() {
  const std::scoped_lock lock(mutex_);
  if (path_.empty()) {
    return std::nullopt;
  }
  const std::string path = std::exchange(path_, {});
  const std::scoped_lock registry_lock(registry().mutex);
  registry().paths.erase(path);
  if (const std::error_code error = remove_tree(path)) {
    return Warning{"cleanup", fmt::format("cannot remove {}: {}", path, error.message())};
  }
  return std::nullopt;
}

void remove_scratch_files() noexcept {
  const std::scoped_lock lock(registry().mutex);
  registry().closed = true;
  for (const std::string& path : registry().paths) {
    // Moved aside first, so that threads still at work can add nothing to it.
    const std::string aside = path + "-removed";
    remove_tree(rename_path(path, aside) ? path : aside);
  }
}

void write_file_atomically(const std::string& path, std::string_view bytes) {
  with_context(path, [&] {
    const std::string target = replacement_target(path);
    if (target.empty()) {
      File::open_for_writing(path).write(bytes);
      return;
    }
    Scratch scratch(parent_path(target));
    const std::string staged = scratch.new_path();
    File::create(staged).write(bytes);
    publish_file(staged, target);
  });
}

}  // namespace symbolicate
