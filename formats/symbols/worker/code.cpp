#include "formats/symbols/worker/code.h"

#include <atomic>
#include <map>

#include "formats/symbols/demangle.h"

namespace symbolicate::worker {
namespace {

/// What Breakpad calls a function whose name is lost.
constexpr std::string_view lost_name = "<name omitted>";
/// Each thread builds its own reader, which does not pay for fewer units than this.
constexpr std::size_t units_per_thread = 8;

/// The parts of `wanted` by their unit; `no_index` for those in none.
std::vector<std::pair<Index, std::vector<Range>>> divide(Binary& binary, Ranges wanted,
                                                         const Work& work) {
  if (!binary.units) {
    auto units = binary.debug_info ? binary.debug_info->index(work) : std::vector<UnitRange>{};
    units.insert(units.begin(), {all_addresses, no_index});
    binary.units = flatten(units);
  }
  std::map<Index, std::vector<Range>> shares;
  for (const UnitRange& share : clip(*binary.units, wanted)) {
    shares[share.unit].push_back(share.range);
  }
  return {std::make_move_iterator(shares.begin()), std::make_move_iterator(shares.end())};
}

/// Debug information names a function, unless it has lost the name or has only the bare one of a
/// C++ function, such as the "operator()" that GCC records for a lambda.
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
      } else if (name.empty()) {
        scope.name = text.intern(symbol->name);
      }
    }
    if (text.or_empty(scope.name).empty()) {
      scope.name = text.intern(lost_name);
    }
  }
}

/// Lets the symbols name what the debug information does not.
void add_symbols(Unit& unit, const SymbolList& symbols, Ranges wanted, StringTable& text) {
  std::vector<Span> spans;
  const SymbolList::Function* last = nullptr;
  for (const Range range : wanted) {
    for (const auto& function : overlapping(symbols.functions(), range)) {
      if (std::exchange(last, &function) != &function) {
        spans.push_back({function.range, static_cast<Index>(unit.scopes.size()), function.extent});
        unit.scopes.push_back({.name = text.intern(function.name), .entry = function.extent.begin});
      }
    }
  }
  unit.spans.insert(unit.spans.begin(), spans.begin(), spans.end());
}

}  // namespace

Code read_code(Binary& binary, Ranges wanted, const Work& work) {
  const auto shares = divide(binary, wanted, work);
  Code code;
  code.parts.resize(shares.size());
  code.texts.resize(
      std::min<std::size_t>(work.workers.count(), 1 + shares.size() / units_per_thread));
  std::atomic<std::size_t> next = 0;
  work.workers.for_each(code.texts.size(), [&](std::size_t thread) {
    StringTable& text = code.texts[thread];
    std::unique_ptr<UnitReader> reader;
    for (std::size_t i = next++; i < shares.size(); i = next++) {
      const auto& [index, ranges] = shares[i];
      Unit unit;
      if (index != no_index) {
        reader = reader ? std::move(reader) : binary.debug_info->reader(work);
        unit = reader->read(index, ranges, text);
        complete_names(unit, binary.symbols, text);
      }
      add_symbols(unit, binary.symbols, ranges, text);
      unit.spans = clip(flatten(unit.spans), ranges);
      unit.scopes.shrink_to_fit();
      unit.spans.shrink_to_fit();
      unit.lines.shrink_to_fit();
      code.parts[i] = {std::move(unit), thread};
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
    work.workers.for_each((block.size() + step_size - 1) / step_size, [&](std::size_t step) {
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
