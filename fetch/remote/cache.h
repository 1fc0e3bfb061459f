#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "symbolicate/cache.h"

namespace symbolicate {

/// Where a cached file came from.
struct Receipt {
  std::string source{};
  std::string etag{};  ///< Of a file that can change under its URL; else empty.
};

/// A directory of downloads, laid out as a symbol store. Every entry is three levels down, and has
/// a receipt beside it, which marks it as ours to remove and whose time is that of its last use.
/// Files appear whole, by rename, so any number of processes can share it.
class Cache {
 public:
  explicit Cache(std::string directory) : directory_(std::move(directory)) {}

  /// The directory that `options` name or imply; empty if the user has no home.
  [[nodiscard]] static std::string directory_of(const Options& options);

  [[nodiscard]] const std::string& directory() const { return directory_; }
  [[nodiscard]] std::string path_of(const std::string& entry) const;

  /// Notes that `entry` is in use, if the cache can be written, and returns its receipt, if any.
  Receipt use(const std::string& entry) const;
  /// Moves in the verified file at `from`, which is on the cache's file system.
  void publish(const std::string& from, const std::string& entry, const Receipt& receipt) const;

  /// Most recently used first.
  [[nodiscard]] std::vector<CacheEntry> list() const;
  /// Returns what it removed to get down to `max_bytes`. Also removes what killed runs have left.
  std::vector<CacheEntry> prune(std::uint64_t max_bytes) const;

 private:
  std::string directory_;
};

}  // namespace symbolicate
