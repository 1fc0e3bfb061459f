#include "symbolicator/lookups/lookups.h"

#include <algorithm>

namespace symbolicate {

/// A batch parses no more than it needs, and keeps none of it. That is best for a caller who comes
/// once, or with much; one who comes again with little is likely to go on so.
void Lookups::run(std::span<const std::uint64_t> addresses, const Visit& visit) const {
  constexpr std::size_t large_batch = 10'000;
  if (addresses.empty()) {
    return;
  }
  if (!was_used_.exchange(true) || addresses.size() >= large_batch ||
      !run_in_regions(addresses, visit)) {
    run_as_batch(addresses, visit);
  }
}

bool Lookups::run_in_regions(std::span<const std::uint64_t> addresses, const Visit& visit) const {
  std::vector<DetailedFrame> frames;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    std::unique_lock lock(mutex_);
    const auto count = regions_.lookup(*table_, addresses[index], frames);
    lock.unlock();
    if (!count) {
      return false;
    }
    visit(index, std::span(frames).first(*count));
  }
  return true;
}

void Lookups::run_as_batch(std::span<const std::uint64_t> addresses, const Visit& visit) const {
  std::vector<std::uint64_t> sorted(addresses.begin(), addresses.end());
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  const Symbols symbols = table_->lookup(sorted);

  std::vector<DetailedFrame> frames;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const Symbol* const symbol = symbols.find(addresses[index]);
    const auto found =
        symbol != nullptr ? symbols.frames_of(*symbol) : std::span<const SymbolFrame>();
    frames.resize(std::max(frames.size(), found.size()));  // Never fewer, to reuse their strings.
    for (std::size_t level = 0; level < found.size(); ++level) {
      frames[level].function = symbols.strings[found[level].function];
      frames[level].file = symbols.strings.or_empty(found[level].file);
      frames[level].line = found[level].line;
      frames[level].column = found[level].column;
      frames[level].function_start = symbol->function_start;
    }
    visit(index, std::span(frames).first(found.size()));
  }
}

}  // namespace symbolicate
