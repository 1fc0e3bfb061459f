#include "formats/symbols/native/encoding.h"
#include "worker/answers.h"
#include "worker/code.h"

namespace symbolicate::worker {
namespace {

constexpr std::uint64_t region_size = std::uint64_t{64} << 10;

/// The number of the region that each of `units` is in. A region has a unit, and the small units
/// next to it in the file, which would cost more to ask about than to read. All code that is in no
/// unit is one region.
std::vector<std::uint64_t> regions_of(const std::vector<UnitRange>& units) {
  std::vector<std::uint64_t> code_before;
  for (const auto& [range, unit] : units) {
    if (unit != no_index) {
      code_before.resize(std::max<std::size_t>(code_before.size(), unit + std::size_t{1}));
      code_before[unit] += range.size();
    }
  }
  std::exclusive_scan(code_before.begin(), code_before.end(), code_before.begin(),
                      std::uint64_t{0});
  std::vector<std::uint64_t> regions;
  regions.reserve(units.size());
  for (const auto& [range, unit] : units) {
    regions.push_back(unit == no_index ? all_addresses.end : code_before[unit] / region_size);
  }
  return regions;
}

/// The regions to read when `asked` is needed. Who has needed a good part of a module is likely to
/// need the rest, and many regions can be read side by side. A huge module is not read ahead, since
/// the library would not keep it all.
std::set<std::uint64_t> choose_regions(std::uint64_t asked, const std::set<std::uint64_t>& all,
                                       const std::set<std::uint64_t>& read, unsigned threads) {
  constexpr std::size_t most_regions = 512;
  constexpr std::size_t good_part = 16;
  const std::size_t at_once = std::size_t{8} * threads;
  std::set<std::uint64_t> chosen{asked};
  if (threads > 1 && all.size() <= most_regions && read.size() * good_part >= all.size()) {
    for (auto next = all.begin(); next != all.end() && chosen.size() < at_once; ++next) {
      if (!read.contains(*next)) {
        chosen.insert(*next);
      }
    }
  }
  return chosen;
}

/// The code to read when that at `address` is needed.
std::vector<Range> code_around(std::uint64_t address, Binary& binary, const Work& work) {
  const std::vector<UnitRange>& units = units_of(binary, work);
  const std::vector<std::uint64_t> regions = regions_of(units);
  const auto row = static_cast<std::size_t>(item_at(units, address) - units.data());
  const std::set<std::uint64_t> chosen = choose_regions(
      regions[row], {regions.begin(), regions.end()}, binary.regions_read, work.budget.count());
  binary.regions_read.insert(chosen.begin(), chosen.end());
  std::vector<Range> ranges;
  for (std::size_t at = 0; at < units.size(); ++at) {
    if (chosen.contains(regions[at])) {
      ranges.push_back(units[at].range);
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
      code_around(std::min(question.address, all_addresses.end - 1), binary, work);
  CodeRegion region = to_region(read_code(binary, ranges, work));
  region.extents.reserve(ranges.size());
  for (const Range range : ranges) {
    region.extents.push_back({range.begin, range.end});
  }
  reply(protocol::encode(std::move(region)));
}

}  // namespace symbolicate::worker
