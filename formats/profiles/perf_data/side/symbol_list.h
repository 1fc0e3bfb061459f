#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace symbolicate::perf_data {

struct ListedSymbol {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::string_view name{};
};

/// Names that came with a recording. Of several at one address, the last one given is used.
class SymbolList {
 public:
  SymbolList() = default;
  explicit SymbolList(std::vector<ListedSymbol> symbols) : symbols_(std::move(symbols)) {
    if (!std::ranges::is_sorted(symbols_, {}, &ListedSymbol::address)) {
      std::ranges::stable_sort(symbols_, {}, &ListedSymbol::address);
    }
  }

  /// Empty where there is none.
  [[nodiscard]] std::string_view name_at(std::uint64_t address) const {
    const auto above = std::ranges::upper_bound(symbols_, address, {}, &ListedSymbol::address);
    return above != symbols_.begin() && address - above[-1].address < above[-1].size
               ? above[-1].name
               : std::string_view();
  }
  [[nodiscard]] const std::vector<ListedSymbol>& all() const { return symbols_; }

 private:
  std::vector<ListedSymbol> symbols_;
};

}  // namespace symbolicate::perf_data
