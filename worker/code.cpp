#include "worker/code.h"

#include <atomic>
#include <map>
#include <utility>

#include "model/names/demangle.h"

namespace symbolicate::worker {
namespace {

/// What Breakpad calls a function whose name is lost.
constexpr std::string_view lost_name = "<name omitted>";
/// Each thread builds its own reader, which does not pay for fewer units than this.
constexpr std::size_t units_per_thread = 8;

/// The parts of `wanted` by their unit; `no_index` for those in none.
std::vector<std::pair<Index, std::vector<Range>>> divide(Binary& binary, Ranges wanted,
                                                         const Work& work) {
  std::map<Index, std::vector<Range>> shares;
  for (const UnitRange& share : clip(units_of(binary, work), wanted)) {
    shares[share.unit].push_back(share.range);
  }
  return {std::make_move_iterator(shares.begin()), std::make_move_iterator(shares.end())};
}

/// Debug information names a function. Its symbol does instead if that name is lost, is the bare
/// one of a C++ function (GCC's "operator()" for a lambda), or is glibc's private "__GI_" alias.
void complete_names(Unit& unit, const SymbolList& symbols, StringTable& text) {
  for (Scope& scope : unit.scopes) {
    const auto* symbol =
        scope.parent == no_index ? item_at(symbols.functions(), scope.entry) : nullptr;
    const std::string_view name = text.or_empty(scope.name);
    if (symbol != nullptr && symbol->extent.begin == scope.entry) {
      if (symbol->name.starts_with("_Z") && !name.starts_with("_Z")) {
        // Without the ".cold" or ".isra.0" of a part or copy of the function.
        const auto suffix = symbol->name.find('.', symbol->name.rfind("17h") + 1);
        scope.name = text.intern(symbol->name.substr(0, suffix));
      } else if (name.empty() || name.starts_with("__GI_")) {
        scope.name = text.intern(symbol->name);
      }
    }
    if (text.or_empty(scope.name).empty()) {
      scope.name = text.intern(lost_name);
    }
  }
}

/// What the unit `index` says about its share of the addresses, and the symbols about the rest.
Unit read_share(const Binary& binary, UnitReader* reader, Index index,
                const std::vector<Range>& wanted, StringTable& text) {
  std::vector<const SymbolList::Function*> symbols;
  std::vector<Range> starts;
  for (const Range range : wanted) {
    for (const auto& symbol : overlapping(binary.symbols.functions(), range)) {
      if (symbols.empty() || symbols.back() != &symbol) {
        symbols.push_back(&symbol);
        starts.push_back({symbol.extent.begin, symbol.extent.begin + (symbol.has_size ? 0 : 1)});
      }
    }
  }
  Unit unit;
  if (index != no_index) {
    starts.insert(starts.end(), wanted.begin(), wanted.end());
    unit = reader->read(index, flatten(starts), text);
    unit.spans = flatten(unit.spans);
    complete_names(unit, binary.symbols, text);
  }
  // Where debug information gives a function's end, a symbol without a size reaches no further.
  const auto is_described = [&](std::uint64_t start) {
    const Index owner = item_at(*binary.units, start)->unit;
    return owner == index ? item_at(unit.spans, start) != nullptr : owner != no_index;
  };
  std::vector<Span> spans;
  for (const auto* symbol : symbols) {
    if (symbol->has_size || !is_described(symbol->extent.begin)) {
      spans.push_back({symbol->range, static_cast<Index>(unit.scopes.size()), symbol->extent});
      unit.scopes.push_back({.name = text.intern(symbol->name), .entry = symbol->extent.begin});
    }
  }
  spans.insert(spans.end(), unit.spans.begin(), unit.spans.end());
  unit.spans = clip(flatten(spans), wanted);
  unit.scopes.shrink_to_fit();
  unit.spans.shrink_to_fit();
  unit.lines.shrink_to_fit();
  return unit;
}

void index_units(Binary& binary, const Work& work) {
  if (!binary.units) {
    auto units = binary.debug_info ? binary.debug_info->index(work) : std::vector<UnitRange>{};
    units.insert(units.begin(), {all_addresses, no_index});
    binary.units = flatten(units);
  }
}

}  // namespace

const std::vector<UnitRange>& units_of(Binary& binary, const Work& work) {
  binary.early_indexing.wait();
  index_units(binary, work);
  return *binary.units;
}

void index_early(Binary& binary, const Work& work) {
  constexpr std::uint64_t most_bytes = std::uint64_t{32} << 20;
  if (std::exchange(binary.is_indexed_early, true) || !binary.debug_info ||
      work.budget.count() == 1 || binary.facts.memory_bytes > most_bytes) {
    return;
  }
  binary.spare_thread.try_start(binary.early_indexing, [&binary, limit = work.max_unpacked_bytes] {
    index_units(binary, {binary.spare_thread, limit, [] {}});
  });
}

Code read_code(Binary& binary, Ranges wanted, const Work& work) {
  const auto shares = divide(binary, wanted, work);
  Code code;
  code.parts.resize(shares.size());
  code.texts.resize(
      std::min<std::size_t>(work.budget.count(), 1 + shares.size() / units_per_thread));
  std::atomic<std::size_t> next = 0;
  work.budget.for_each(code.texts.size(), [&](std::size_t thread) {
    StringTable& text = code.texts[thread];
    std::unique_ptr<UnitReader> reader;
    for (std::size_t i = next++; i < shares.size(); i = next++) {
      const auto& [index, ranges] = shares[i];
      if (index != no_index && !reader) {
        reader = binary.debug_info->reader(work);
      }
      code.parts[i] = {read_share(binary, reader.get(), index, ranges, text), thread};
      work.progress();
    }
  });
  return code;
}

std::vector<Code::Piece> Code::pieces() const {
  std::vector<Piece> all;
  for (const Part& part : parts) {
    for (const Span& span : part.spans) {
      all.push_back({&part, &span});
    }
  }
  std::ranges::stable_sort(all, {}, [](const Piece& piece) { return piece.span->range.begin; });
  return all;
}

Numbering::Numbering(const Code& code) : code_(code) {
  for (const StringTable& text : code.texts) {
    numbers_.emplace_back(text.size(), no_index);
  }
}

Index Numbering::of(const Code::Part& part, Index string) {
  if (string == no_index) {
    return no_index;
  }
  Index& number = numbers_[part.text][string];
  if (number == no_index) {
    const std::string_view text = code_.texts[part.text][string];
    number = intern_row(strings_, finder_, text, std::hash<std::string_view>{}(text));
  }
  return number;
}

std::string one_line(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, '?');
  return text;
}

void demangle_all(std::span<const std::string_view> names, const Work& work,
                  const std::function<void(std::vector<std::string>)>& take) {
  constexpr std::size_t block_size = 4096;
  constexpr std::size_t step_size = 256;
  for (std::size_t first = 0; first < names.size(); first += block_size) {
    std::vector<std::string> block(std::min(block_size, names.size() - first));
    work.budget.for_each((block.size() + step_size - 1) / step_size, [&](std::size_t step) {
      for (std::size_t i = step * step_size; i < std::min(block.size(), (step + 1) * step_size);
           ++i) {
        block[i] = one_line(demangle(names[first + i]));
      }
    });
    take(std::move(block));
    work.progress();
  }
}

}  // namespace symbolicate::worker
