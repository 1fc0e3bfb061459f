#include "formats/profiles/perf_data/side/kallsyms.h"

#include "base/bytes/text_stream.h"
#include "base/scan.h"

namespace symbolicate::perf_data {
namespace {

struct KallsymsLine {
  ListedSymbol symbol;
  bool is_code;
  bool is_global;
  std::string_view module;

  /// Of several names for one function, the highest is shown.
  [[nodiscard]] auto rank() const {
    const auto underscores = static_cast<std::ptrdiff_t>(symbol.name.find_first_not_of('_'));
    return std::tuple(symbol.address, is_code, is_global, -underscores, symbol.name.size());
  }
};

}  // namespace

Kallsyms::Kallsyms(Stream& text) {
  std::vector<KallsymsLine> lines;
  StringTable modules;
  for (LineReader reader(text); auto line = reader.next();) {
    const auto address = parse_hex(take_word(*line));
    const std::string_view type = take_word(*line);
    const std::string_view name = take_word(*line);
    // ARM marks where code and data begin with "$x" and "$d".
    if (address.value_or(0) != 0 && type.size() == 1 && !name.empty() && name[0] != '$') {
      const bool is_code = contains("tTwW", type) && name != "_etext" && name != "_einittext";
      lines.push_back({{address.value_or(0), 0, names_.keep(name)},
                       is_code,
                       type == "T",
                       modules[modules.intern(take_word(*line))]});
    }
  }
  std::ranges::sort(lines, [](const KallsymsLine& a, const KallsymsLine& b) {
    return a.symbol.address != b.symbol.address ? a.symbol.address < b.symbol.address
                                                : a.rank() < b.rank();
  });
  // There are no sizes. A function reaches to the next symbol, and the last of a module at most
  // to the end of its page.
  std::vector<ListedSymbol> symbols;
  symbols.reserve(lines.size());
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const auto next = std::next(line);
    const std::uint64_t address = line->symbol.address;
    const std::uint64_t to_next = (next == lines.end() ? 0 : next->symbol.address) - address;
    const bool is_last = next == lines.end() || next->module != line->module;
    const std::uint64_t size = is_last ? std::min(to_next, 4096 - address % 4096) : to_next;
    symbols.push_back({address, line->is_code ? size : 0, line->symbol.name});
  }
  symbols_ = SymbolList(std::move(symbols));
}

std::optional<std::uint64_t> Kallsyms::address_of(std::string_view name) const {
  const auto found = std::ranges::find(symbols_.all(), name, &ListedSymbol::name);
  return found == symbols_.all().end() ? std::nullopt : std::optional(found->address);
}

}  // namespace symbolicate::perf_data
