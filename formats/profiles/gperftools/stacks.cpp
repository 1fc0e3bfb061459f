#include "formats/profiles/gperftools/stacks.h"

#include <algorithm>
#include <numeric>

#include "base/scan.h"

namespace symbolicate::gperftools {

void Stacks::add_frame(std::uint64_t address) {
  auto& locations = message.locations;
  const auto fresh = static_cast<Index>(locations.size());
  const Index row = finder_.find_or_add(hash_of(address), fresh,
                                        [&](Index it) { return locations[it].address == address; });
  if (row == fresh) {
    locations.push_back({.address = address});
  }
  message.stacks.items.push_back(row);
}

bool Stacks::add_map_line(std::string_view line) {
  line = trim(line);
  std::string_view rest = line;
  std::string_view range = take_word(rest);
  const bool is_brief = consume_suffix(range, ":");
  const auto start = parse_hex(take_until(range, '-'));
  const auto limit = parse_hex(range);
  if (!start || !limit) {
    const std::string_view name = trim(take_until(line, '='));
    if (!line.empty()) {
      variables_.emplace_back("$" + std::string(name), trim(line));
    }
    return name.empty() || !line.empty();
  }
  pprof::Mapping mapping{*start, *limit};
  std::string path;
  if (is_brief) {
    path = take_word(rest);
    std::string_view word = take_word(rest);
    if (consume_prefix(word, "(@") && consume_suffix(word, ")")) {
      mapping.file_offset = parse_hex(word).value_or(0);
      word = take_word(rest);
    }
    mapping.build_id = message.strings.intern(word);
  } else {
    const bool is_code = contains(take_word(rest), "x");
    const auto offset = parse_hex(take_word(rest));
    take_word(rest);  // The device.
    if (!offset || !parse_decimal(take_word(rest))) {
      return false;
    }
    if (!is_code) {
      return true;
    }
    mapping.file_offset = *offset;
    path = trim(rest);
  }
  for (const auto& [name, value] : variables_) {
    if (path.starts_with(name)) {
      path.replace(0, name.size(), value);
      break;
    }
  }
  mapping.path = message.strings.intern(path);
  message.mappings.push_back(mapping);
  return true;
}

void Stacks::place_addresses() {
  const auto start_of = [&](Index row) { return message.mappings[row].start; };
  std::vector<Index> rising(message.mappings.size());
  std::iota(rising.begin(), rising.end(), 0);
  std::ranges::stable_sort(rising, {}, start_of);
  for (pprof::Location& location : message.locations) {
    const auto after = std::ranges::upper_bound(rising, location.address, {}, start_of);
    if (after != rising.begin() && location.address < message.mappings[after[-1]].limit) {
      location.mapping = after[-1];
    }
  }
  pprof::put_first(pprof::program_mapping(message), message);
}

}  // namespace symbolicate::gperftools
