#include "fetch/remote/cache.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <tuple>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/bytes/file.h"
#include "base/bytes/scratch.h"
#include "base/errors.h"
#include "base/text.h"

namespace symbolicate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view receipt_suffix = ".downloaded-from";
/// A download that has not been written to for this long belongs to a run that was killed.
constexpr auto abandoned_after = std::chrono::hours(1);

std::string receipt_path(const std::string& file) { return file + std::string(receipt_suffix); }

/// Held while a file and its receipt come or go, so that the file is not left without it. Readers
/// and downloads never wait for it, and where a file system has no locks nothing worse can happen.
[[nodiscard]] File lock_entries(const std::string& directory) {
  File lock = File::open(directory);
  ::flock(lock.descriptor(), LOCK_EX);
  return lock;
}

Receipt read_receipt(const std::string& file) {
  try {
    std::array<char, 4096> bytes{};
    std::string_view text(bytes.data(), File::open_regular(receipt_path(file)).read_at(0, bytes));
    const auto source = trim(take_until(text, '\n'));
    return {std::string(source), std::string(trim(take_until(text, '\n')))};
  } catch (const Error&) {
    return {};
  }
}

/// The children of `folder` of one type. Links are not followed, and since other processes remove
/// things at any time, what cannot be read is not there.
std::vector<fs::path> children(const fs::path& folder, fs::file_type type) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator child(folder, error), end; child != end; child.increment(error)) {
    if (child->symlink_status(error).type() == type) {
      paths.push_back(child->path());
    }
  }
  return paths;
}

fs::file_time_type time_of(const fs::path& path) {
  std::error_code error;
  return fs::last_write_time(path, error);
}

bool is_abandoned(const fs::path& path) {
  return time_of(path) < fs::file_time_type::clock::now() - abandoned_after;
}

/// A file that has a receipt.
struct Held {
  fs::path file;
  fs::file_time_type last_used;
  std::uint64_t bytes;
  bool exists;
};

/// Most recently used first.
std::vector<Held> scan(const std::string& directory) {
  std::vector<Held> held;
  for (const auto& name : children(directory, fs::file_type::directory)) {
    for (const auto& id : children(name, fs::file_type::directory)) {
      for (const auto& receipt : children(id, fs::file_type::regular)) {
        if (receipt.extension() == receipt_suffix) {
          const auto file = id / receipt.stem();
          std::error_code error;
          const auto bytes = fs::file_size(file, error);
          held.push_back({file, time_of(receipt), error ? 0 : bytes, !error});
        }
      }
    }
  }
  std::sort(held.begin(), held.end(), [](const Held& a, const Held& b) {
    return std::tie(b.last_used, a.file) < std::tie(a.last_used, b.file);
  });
  return held;
}

CacheEntry describe(const Held& held) {
  const auto id = held.file.parent_path();
  const auto time = std::chrono::file_clock::to_sys(held.last_used).time_since_epoch();
  return {(id.parent_path().filename() / id.filename() / held.file.filename()).string(),
          read_receipt(held.file.string()).source, held.bytes,
          std::chrono::floor<std::chrono::seconds>(time).count()};
}

void remove_entry(const std::string& directory, const fs::path& file) {
  const File lock = lock_entries(directory);
  std::error_code error;
  if (fs::remove(file, error); error) {
    throw Error("cannot remove " + file.string() + ": " + error.message());
  }
  fs::remove(receipt_path(file.string()), error);
  // These two go only if they are empty.
  fs::remove(file.parent_path(), error);
  fs::remove(file.parent_path().parent_path(), error);
}

void remove_abandoned_downloads(const std::string& directory) {
  for (const auto& folder : children(directory, fs::file_type::directory)) {
    if (folder.filename().string().starts_with(Scratch::name_prefix) && is_abandoned(folder) &&
        std::ranges::all_of(children(folder, fs::file_type::regular), is_abandoned)) {
      std::error_code error;
      fs::remove_all(folder, error);
    }
  }
}

}  // namespace

std::string Cache::directory_of(const Options& options) {
  if (!options.cache_dir.empty()) {
    return options.cache_dir;
  }
  // The XDG specification has a relative path ignored.
  if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && *base == '/') {
    return join_path(base, "symbolicate");
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != 0 ? join_path(home, ".cache/symbolicate") : "";
}

std::string Cache::path_of(const std::string& entry) const { return join_path(directory_, entry); }

Receipt Cache::use(const std::string& entry) const {
  // Not `last_write_time`: only a file's owner may set a time of its choice, and users share
  // caches.
  ::utimensat(AT_FDCWD, receipt_path(path_of(entry)).c_str(), nullptr, 0);
  return read_receipt(path_of(entry));
}

void Cache::publish(const std::string& from, const std::string& entry,
                    const Receipt& receipt) const {
  const std::string file = path_of(entry);
  const File lock = lock_entries(directory_);
  if (path_exists(file) && !path_exists(receipt_path(file))) {
    throw Error(file + " is in the way, and is not the cache's to replace");
  }
  const auto write_receipt = [&](const std::string& text) {
    File::create(receipt_path(from)).write(text);
    publish_file(receipt_path(from), receipt_path(file));
  };
  // The receipt comes first, so that a kill leaves no file that is not known to be ours; its tag
  // comes last, so that it never vouches for the file before.
  write_receipt(receipt.source + "\n");
  publish_file(from, file);
  if (!receipt.etag.empty()) {
    write_receipt(receipt.source + "\n" + receipt.etag + "\n");
  }
}

std::vector<CacheEntry> Cache::list() const {
  std::vector<CacheEntry> entries;
  for (const Held& held : scan(directory_)) {
    if (held.exists) {
      entries.push_back(describe(held));
    }
  }
  return entries;
}

std::vector<CacheEntry> Cache::prune(std::uint64_t max_bytes) const {
  remove_abandoned_downloads(directory_);
  std::vector<CacheEntry> removed;
  std::uint64_t total = 0;
  for (const Held& held : scan(directory_)) {
    total += held.bytes;
    if (held.exists && (total > max_bytes || max_bytes == 0)) {
      removed.push_back(describe(held));
      remove_entry(directory_, held.file);
    } else if (!held.exists && is_abandoned(receipt_path(held.file.string()))) {
      remove_entry(directory_, held.file);
    }
  }
  return removed;
}

}  // namespace symbolicate
