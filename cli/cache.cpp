#include "symbolicate/cache.h"

#include <fmt/chrono.h>

#include <ctime>

#include "base/text.h"
#include "cli/console.h"

namespace symbolicate::cli {
namespace {

std::string utc_time(std::time_t seconds) { return fmt::format("{:%FT%TZ}", fmt::gmtime(seconds)); }

class CacheCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("ACTION", action_, Arguments::Need::required,
                         "path, list, prune (down to the size limit) or clear");
    arguments.text("--cache-dir", "DIR", options_.cache_dir,
                   "The cache (default: symbolicate in the user's caches)");
    arguments.size("--max-cache", options_.max_cache_bytes, "What prune leaves (10G)");
  }

  int run() override {
    const Symbolicator symbolicator(options_);
    if (action_ == "path") {
      print(cache_directory(symbolicator) + "\n");
    } else if (action_ == "list") {
      for (const CacheEntry& entry : list_cache(symbolicator)) {
        print(std::to_string(entry.bytes) + "\t" + utc_time(entry.last_used) + "\t" +
              printable(entry.path) + "\t" + printable(entry.source) + "\n");
      }
    } else if (action_ == "prune" || action_ == "clear") {
      const auto removed =
          prune_cache(symbolicator, action_ == "clear" ? 0 : options_.max_cache_bytes);
      std::uint64_t bytes = 0;
      for (const CacheEntry& entry : removed) {
        bytes += entry.bytes;
      }
      print_message("removed " + std::to_string(removed.size()) +
                    (removed.size() == 1 ? " file, " : " files, ") + std::to_string(bytes) +
                    " bytes");
    } else {
      throw UsageError("cache takes path, list, prune or clear, not \"" + action_ + "\"");
    }
    return 0;
  }

 private:
  std::string action_;
  Options options_;
};

const Registration cache_registration("cache", "Show or empty the cache of downloaded symbols",
                                      make_command<CacheCommand>);

}  // namespace
}  // namespace symbolicate::cli
