#include "worker/symbol_list.h"

#include <tuple>

#include "model/names/demangle.h"

namespace symbolicate::worker {
namespace {

/// By address, and there the best name first: "malloc" before "__libc_malloc".
bool comes_before(const CodeSymbol& a, const CodeSymbol& b) {
  const auto merit = [](const CodeSymbol& symbol) {
    return std::tuple(symbol.name.empty(), symbol.size == 0, symbol.rank,
                      symbol.name.find_first_not_of('_'));
  };
  return a.address != b.address ? a.address < b.address : merit(a) < merit(b);
}

/// "a::f" for "a::f(int (*)()) const", as perf prints it.
std::string_view without_parameters(std::string_view name) {
  int depth = 0;
  for (std::size_t end = name.rfind(')') + 1; end > 0; --end) {
    depth += name[end - 1] == ')' ? 1 : name[end - 1] == '(' ? -1 : 0;
    if (depth == 0) {
      return name.substr(0, end - 1);
    }
  }
  return name;
}

}  // namespace

SymbolList::SymbolList(std::vector<CodeSymbol> symbols, Ranges code)
    : symbols_(std::move(symbols)) {
  std::erase_if(symbols_, [&](const auto& symbol) { return !item_at(code, symbol.address); });
  std::ranges::stable_sort(symbols_, comes_before);
  std::uint64_t sized_end = 0;
  for (auto next = symbols_.begin(); next != symbols_.end();) {
    const CodeSymbol& best = *next;
    next = std::find_if(next, symbols_.end(),
                        [&](const CodeSymbol& other) { return other.address != best.address; });
    Range extent{best.address, item_at(code, best.address)->end};
    if (best.size != 0) {
      extent.end = extent.begin + std::min(best.size, extent.size());
      sized_end = std::max(sized_end, extent.end);
    } else if (best.address < sized_end) {
      continue;  // A label within a function.
    } else if (next != symbols_.end()) {
      extent.end = std::min(extent.end, next->address);
    }
    if (!best.name.empty()) {
      functions_.push_back({extent, extent, best.name, best.size != 0});
    }
  }
  functions_ = flatten(functions_);
  std::erase_if(symbols_, [](const CodeSymbol& symbol) { return symbol.name.empty(); });
  symbols_.shrink_to_fit();
}

std::optional<std::uint64_t> SymbolList::address_of(std::string_view name) {
  if (by_name_.empty()) {
    for (const CodeSymbol& symbol : symbols_) {
      const std::string demangled = demangle(symbol.name);
      for (const auto form :
           {symbol.name, std::string_view(demangled), without_parameters(demangled)}) {
        auto& address = by_name_.try_emplace(std::string(form), symbol.address).first->second;
        address = address == symbol.address ? address : std::nullopt;
      }
    }
  }
  auto found = by_name_.find(std::string(name));
  found = found == by_name_.end() ? by_name_.find(demangle(name)) : found;
  return found == by_name_.end() ? std::nullopt : found->second;
}

}  // namespace symbolicate::worker
