#include "formats/symbols/native/encoding.h"
#include "worker/answers.h"
#include "worker/code.h"

namespace symbolicate::worker {
namespace {

/// The code of the unit that holds `address`, and of the small units next to it in the file, which
/// would cost more to ask about than to read. All code that is in no unit is one region.
std::vector<Range> region_around(const std::vector<UnitRange>& units, std::uint64_t address) {
  constexpr std::uint64_t region_size = std::uint64_t{64} << 10;
  std::vector<std::uint64_t> code_before;
  for (const auto& [range, unit] : units) {
    if (unit != no_index) {
      code_before.resize(std::max<std::size_t>(code_before.size(), unit + std::size_t{1}));
      code_before[unit] += range.size();
    }
  }
  std::exclusive_scan(code_before.begin(), code_before.end(), code_before.begin(),
                      std::uint64_t{0});
  const auto region_of = [&](Index unit) {
    return unit == no_index ? all_addresses.end : code_before[unit] / region_size;
  };
  const std::uint64_t wanted = region_of(item_at(units, address)->unit);
  std::vector<Range> ranges;
  for (const auto& [range, unit] : units) {
    if (region_of(unit) == wanted) {
      ranges.push_back(range);
    }
  }
  return ranges;
}

/// Adds a row that begins at `begin`, in place of the gap that would have begun there.
template <typename Row>
void continue_with(std::vector<Row>& rows, const Row& row, std::uint64_t end) {
  if (!rows.empty() && rows.back().begin == row.begin) {
    rows.pop_back();
  }
  rows.push_back(row);
  rows.push_back({.begin = end});
}

CodeRegion to_region(const Code& code) {
  CodeRegion region;
  Numbering strings(code);
  std::vector<Index> first_scopes;
  for (const Code::Part& part : code.parts) {
    const Index first = first_scopes.emplace_back(region.scopes.size());
    for (const Scope& it : part.scopes) {
      region.scopes.push_back({strings.of(part, it.name),
                               it.parent == no_index ? no_index : first + it.parent,
                               {strings.of(part, it.call_file), it.call_line, it.call_column}});
    }
  }
  for (const auto& [part, span] : code.pieces()) {
    auto& starts = region.function_starts;
    if (starts.empty() || starts.back() != span->function.begin) {
      starts.push_back(span->function.begin);
    }
    const Index first = first_scopes[static_cast<std::size_t>(part - code.parts.data())];
    continue_with(region.spans,
                  {span->range.begin, first + span->scope, static_cast<Index>(starts.size() - 1)},
                  span->range.end);
    for (const Line& line : overlapping(part->lines, span->range)) {
      const Range shared = line.range & span->range;
      continue_with(region.lines,
                    {shared.begin, {strings.of(*part, line.file), line.number, line.column}},
                    shared.end);
    }
  }
  for (const std::string_view string : strings.strings()) {
    region.string_ends.push_back((region.text += string).size());
  }
  region.text = one_line(std::move(region.text));
  return region;
}

}  // namespace

void answer(const protocol::RegionAround& question, Binary& binary, const Work& work,
            const Reply& reply) {
  const std::vector<Range> ranges =
      region_around(units_of(binary, work), std::min(question.address, all_addresses.end - 1));
  CodeRegion region = to_region(read_code(binary, ranges, work));
  region.extents.reserve(ranges.size());
  for (const Range range : ranges) {
    region.extents.push_back({range.begin, range.end});
  }
  reply(protocol::encode(std::move(region)));
}

}  // namespace symbolicate::worker
