#include "fetch/remote/cache.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>

#include "base/bytes/file.h"
#include "base/bytes/scratch.h"
#include "base/errors.h"
#include "base/os/environment.h"
#include "base/scan.h"
#include "base/text.h"

namespace symbolicate {
namespace {

constexpr std::string_view receipt_suffix = ".downloaded-from";
/// A download that has not been written to for this long belongs to a run that was killed.
constexpr auto abandoned_after = std::chrono::hours(1);

std::string receipt_path(const std::string& file) { return file + std::string(receipt_suffix); }

/// Held while a file and its receipt come or go, so that the file is not left without it. Readers
/// and downloads never wait for it, and where a file system has no locks nothing worse can happen.
[[nodiscard]] File lock_entries(const std::string& directory) { return lock_folder(directory); }

Receipt read_receipt(const std::string& file) {
  try {
    std::array<char, 4096> bytes{};
    std::string_view text(bytes.data(), File::open_regular(receipt_path(file)).read_at(0, bytes));
    const auto source = trim(take_until(text, '\n'));
    return {std::string(source), std::string(trim(take_until(text, '\n')))};
  } catch (const Error&) {
    rethrow_if_fatal();
    return {};
  }
}

/// The children of `folder` of one type. Links are not followed, and since other processes remove
/// things at any time, what cannot be read is not there.
std::vector<std::string> children(const std::string& folder, FileType type) {
  std::vector<std::string> names;
  for (FolderEntry& entry : list_folder(folder).entries) {
    if (entry.type == type && !entry.is_link) {
      names.push_back(std::move(entry.name));
    }
  }
  return names;
}

using FileTime = std::chrono::sys_time<std::chrono::nanoseconds>;

FileTime time_of(const std::string& path) {
  return FileTime(std::chrono::nanoseconds(stamp_of(path).modified_ns));
}

bool is_abandoned(const std::string& path) {
  return time_of(path) < std::chrono::system_clock::now() - abandoned_after;
}

/// A file that has a receipt.
struct Held {
  std::string entry;  ///< "NAME/ID/FILE".
  std::string file;
  FileTime last_used;
  std::uint64_t bytes;
  bool exists;
};

/// Most recently used first.
std::vector<Held> scan(const std::string& directory) {
  std::vector<Held> held;
  for (const auto& name : children(directory, FileType::directory)) {
    for (const auto& id : children(join_path(directory, name), FileType::directory)) {
      const std::string folder = join_path(name, id);
      for (const auto& receipt : children(join_path(directory, folder), FileType::regular)) {
        if (std::string_view leaf = receipt;
            consume_suffix(leaf, receipt_suffix) && !leaf.empty()) {
          const std::string entry = join_path(folder, leaf);
          const std::string file = join_path(directory, entry);
          held.push_back({entry, file, time_of(receipt_path(file)), stamp_of(file).size,
                          is_regular_file(file)});
        }
      }
    }
  }
  std::ranges::stable_sort(held, std::greater{}, &Held::last_used);
  return held;
}

CacheEntry describe(const Held& held) {
  return {held.entry, read_receipt(held.file).source, held.bytes,
          std::chrono::floor<std::chrono::seconds>(held.last_used.time_since_epoch()).count()};
}

void remove_entry(const std::string& directory, const std::string& file) {
  const File lock = lock_entries(directory);
  if (const std::error_code error = remove_path(file)) {
    throw_system_error("cannot remove " + file, error, ErrorKind::machine);
  }
  remove_path(receipt_path(file));
  // These two go only if they are empty.
  remove_path(parent_path(file));
  remove_path(parent_path(parent_path(file)));
}

void remove_abandoned_downloads(const std::string& directory) {
  for (const auto& name : children(directory, FileType::directory)) {
    const std::string folder = join_path(directory, name);
    const auto is_idle = [&](const auto& file) { return is_abandoned(join_path(folder, file)); };
    if (name.starts_with(scratch_prefix) && is_abandoned(folder) &&
        std::ranges::all_of(children(folder, FileType::regular), is_idle)) {
      remove_tree(folder);
    }
  }
}

}  // namespace

std::string Cache::directory_of(const Options& options) {
  if (!options.cache_dir.empty()) {
    return options.cache_dir;
  }
  const std::string caches = user_cache_directory();
  return caches.empty() ? "" : join_path(caches, "symbolicate");
}

std::string Cache::path_of(const std::string& entry) const {
  return join_path(directory_, storable_path(entry));
}

Receipt Cache::use(const std::string& entry) const {
  touch_file(receipt_path(path_of(entry)));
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
    } else if (!held.exists && is_abandoned(receipt_path(held.file))) {
      remove_entry(directory_, held.file);
    }
  }
  return removed;
}

}  // namespace symbolicate
