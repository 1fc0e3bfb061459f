#include "symbolicate/cache.h"

#include "fetch/remote/cache.h"

namespace symbolicate {

std::string cache_directory(const Symbolicator& symbolicator) {
  std::string directory = Cache::directory_of(symbolicator.options());
  if (directory.empty()) {
    throw MachineError(
        "there is no cache: set the option `cache_dir` (--cache-dir), XDG_CACHE_HOME or HOME "
        "(on Windows, LOCALAPPDATA)");
  }
  return directory;
}

std::vector<CacheEntry> list_cache(const Symbolicator& symbolicator) {
  return Cache(cache_directory(symbolicator)).list();
}

std::vector<CacheEntry> prune_cache(const Symbolicator& symbolicator, std::uint64_t max_bytes) {
  return Cache(cache_directory(symbolicator)).prune(max_bytes);
}

}  // namespace symbolicate
