#include "formats/profiles/perf_data/side/kallsyms.h"

#include <algorithm>
#include <tuple>

#include "base/bytes/text_stream.h"
#include "base/scan.h"

namespace symbolicate::perf_data {

Kallsyms::Kallsyms(Stream& text) {
  StringTable modules;
  for (LineReader reader(text); auto line = reader.next();) {
    const std::uint64_t address = parse_hex(take_word(*line)).value_or(0);
    const std::string_view type = take_word(*line);
    const std::string_view name = take_word(*line);
    const std::string_view module = take_word(*line);
    // ARM marks where code and data begin with "$x" and "$d".
    if (address != 0 && type.size() == 1 && !name.empty() && name[0] != '$') {
      const bool is_code = (type[0] == 't' || type[0] == 'T' || type[0] == 'w' || type[0] == 'W') &&
                           name != "_etext" && name != "_einittext";
      symbols_.push_back({address, names_.keep(name),
                          module.empty() ? no_index : modules.intern(module), is_code,
                          type[0] == 'T'});
    }
  }
  const auto rank = [](const Line& line) {
    const auto underscores = static_cast<std::ptrdiff_t>(line.name.find_first_not_of('_'));
    return std::tuple(line.is_code, line.is_global, -underscores, line.name.size());
  };
  std::ranges::sort(symbols_, [&](const Line& a, const Line& b) {
    return a.address != b.address ? a.address < b.address : rank(a) < rank(b);
  });
}

std::string_view Kallsyms::name_at(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(symbols_, address, {}, &Line::address);
  if (next == symbols_.begin()) {
    return {};
  }
  // There are no sizes. A function reaches to the next symbol, and the last of a module at most
  // to the end of its page.
  constexpr std::uint64_t page = 4096;
  const Line& line = next[-1];
  const bool is_last = next == symbols_.end() || next->module != line.module;
  return line.is_code && (!is_last || address / page == line.address / page) ? line.name : "";
}

std::optional<std::uint64_t> Kallsyms::address_of(std::string_view name) const {
  const auto found = std::ranges::find(symbols_, name, &Line::name);
  return found == symbols_.end() ? std::nullopt : std::optional(found->address);
}

}  // namespace symbolicate::perf_data
