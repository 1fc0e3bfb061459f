#include "formats/symbols/breakpad/function_block.h"

#include <algorithm>

#include "base/byte_masks.h"
#include "base/text.h"

namespace symbolicate::breakpad {
namespace {

/// Finds a line record by halving the text, which works if the records are sorted, as they usually
/// are. What it finds is right in any case.
std::optional<LineRecord> bisect(std::string_view text, std::uint64_t address) {
  while (!text.empty()) {
    const std::size_t start = text.substr(0, text.size() / 2).rfind('\n') + 1;
    std::string_view after = text.substr(start);
    const std::string_view line = take_line(after);
    Fields fields(line);
    if (const std::uint64_t first = fields.hex(); address < first) {
      text = text.substr(0, start);
    } else if (address - first < fields.hex()) {
      return parse_line(line);
    } else {
      text = after;
    }
  }
  return std::nullopt;
}

/// Takes the INLINE record that `text` begins with, if its spaces show it to have just one range,
/// as most do, and that holds none of the addresses, as for most. Its other fields are not parsed.
bool skip_distant_inline(std::string_view& text, std::span<const std::uint64_t> addresses) {
  if (text.size() < 64 || !text.starts_with("INLINE ")) {
    return false;
  }
  const std::uint64_t ends = match64(text.data(), [](Bytes16 b) { return b == '\n'; });
  std::uint64_t spaces =
      match64(text.data(), [](Bytes16 b) { return b == ' '; }) & (ends ^ (ends - 1));
  for (int field = 0; field < 4; ++field) {
    spaces &= spaces - 1;
  }
  if (ends == 0 || spaces == 0) {
    return false;
  }
  Fields range(text.substr(0, lowest_bit(ends)).substr(lowest_bit(spaces) + 1));
  const std::uint64_t start = range.hex();
  const std::uint64_t size = range.hex();
  const auto next = std::ranges::lower_bound(addresses, start);
  if (!range.ok() || !range.rest().empty() || (next != addresses.end() && *next - start < size)) {
    return false;
  }
  text.remove_prefix(lowest_bit(ends) + 1);
  return true;
}

}  // namespace

template <typename Visit>
void FunctionBlock::for_each_covered(std::uint64_t start, std::uint64_t size, Visit visit) const {
  for (auto at = std::ranges::lower_bound(addresses_, start);
       at != addresses_.end() && *at - start < size; ++at) {
    visit(static_cast<std::size_t>(at - addresses_.begin()));
  }
}

bool FunctionBlock::add_inline(std::string_view line) {
  const auto record = parse_inline(line);
  if (!record) {
    return false;
  }
  Fields ranges(record->ranges);
  while (ranges.ok() && !ranges.rest().empty()) {
    const std::uint64_t start = ranges.hex();
    const std::uint64_t size = ranges.hex();
    for_each_covered(start, ranges.ok() ? size : 0,
                     [&](std::size_t n) { inlines_[n].push_back(*record); });
  }
  return ranges.ok();
}

void FunctionBlock::add_record(std::string_view line) {
  if (line.starts_with("INLINE ")) {
    if (!add_inline(line)) {
      bad_lines_.push_back(line.data());
    }
  } else if (const auto record = parse_line(trim(line))) {
    for_each_covered(record->address, record->size,
                     [&](std::size_t n) { lines_[n] = lines_[n] ? lines_[n] : record; });
  } else if (!line.starts_with("FILE ") && parse_hex(line.substr(0, 1))) {
    bad_lines_.push_back(line.data());  // The index has counted those that begin otherwise.
  }
}

void FunctionBlock::read(std::string_view block, std::span<const std::uint64_t> addresses) {
  constexpr std::size_t least_to_bisect = 256;
  addresses_ = addresses;
  name_ = parse_symbol(take_line(block)).value_or(SymbolRecord{}).name;
  inlines_.resize(std::max(inlines_.size(), addresses.size()));
  std::for_each_n(inlines_.begin(), addresses.size(), [](auto& records) { records.clear(); });
  lines_.assign(addresses.size(), std::nullopt);
  bad_lines_.clear();

  // Writers put the INLINE records first, and no line record has an I.
  while (block.starts_with('I')) {
    if (!skip_distant_inline(block, addresses)) {
      add_record(take_line(block));
    }
  }
  if (block.size() >= least_to_bisect && block.find('I') == std::string_view::npos) {
    std::ranges::transform(addresses, lines_.begin(), [&](auto at) { return bisect(block, at); });
    block =
        std::ranges::all_of(lines_, [](const auto& line) { return line.has_value(); }) ? "" : block;
  }
  while (!block.empty()) {
    add_record(take_line(block));
  }

  // One record for each depth from 0, as far as there is one.
  for (auto& records : std::span(inlines_).first(addresses.size())) {
    if (!std::ranges::is_sorted(records, {}, &InlineRecord::depth)) {
      std::ranges::stable_sort(records, {}, &InlineRecord::depth);
    }
    std::size_t depth = 0;
    for (const InlineRecord& record : records) {
      if (record.depth == depth) {
        records[depth++] = record;
      }
    }
    records.resize(depth);
  }
}

}  // namespace symbolicate::breakpad
