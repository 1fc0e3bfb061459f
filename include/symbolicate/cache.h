#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "symbolicate/symbolicator.h"

namespace symbolicate {

/// A file that was downloaded into the cache.
struct CacheEntry {
  std::string path{};    ///< Relative to the cache: "xul.pdb/ID/xul.sym".
  std::string source{};  ///< The server that it came from, without credentials.
  std::uint64_t bytes = 0;
  std::int64_t last_used = 0;  ///< Seconds since 1970.
};

/// Where the cache is, or will be. Throws `Error` if nothing says where.
[[nodiscard]] SYMBOLICATE_API std::string cache_directory(const Symbolicator& symbolicator);

/// What the cache holds, most recently used first.
[[nodiscard]] SYMBOLICATE_API std::vector<CacheEntry> list_cache(const Symbolicator& symbolicator);

/// Removes the least recently used entries until at most `max_bytes` are left, and returns them.
/// No file is touched that the cache did not put there, and other processes may go on using it.
SYMBOLICATE_API std::vector<CacheEntry> prune_cache(const Symbolicator& symbolicator,
                                                    std::uint64_t max_bytes);

}  // namespace symbolicate
