#include "symbolicator/layout.h"

#include <algorithm>
#include <optional>
#include <span>

namespace symbolicate {
namespace {

/// Code's address is its offset plus some whole pages of this size.
constexpr std::uint64_t smallest_page = 4096;
/// No code lies within the ELF header.
constexpr std::uint64_t elf_header_size = 52;

std::uint64_t round_down(std::uint64_t value, std::uint64_t page) { return value - value % page; }
std::uint64_t round_up(std::uint64_t value, std::uint64_t page) {
  return round_down(value + page - 1, page);
}

/// Whether a page less would put the code within the header, so that its offset is its address.
bool is_too_low_to_be_moved(CodeRange code) { return code.begin < smallest_page + elf_header_size; }

/// The loader maps the pages that a segment touches, and no others.
std::optional<Segment> as_whole_mapping(CodeRange segment, const FileMapping& mapping) {
  for (const std::uint64_t page : {smallest_page, 4 * smallest_page, 16 * smallest_page}) {
    const std::uint64_t start = round_down(segment.begin, page);
    if (mapping.file_offset % page == 0 && round_up(segment.end, page) - start == mapping.size) {
      return Segment{mapping.file_offset, mapping.size, start};
    }
  }
  return std::nullopt;
}

/// Nothing unless exactly one shift puts all of `code` within the mapping.
std::optional<Segment> as_only_fit(CodeRange code, const FileMapping& mapping) {
  const std::uint64_t first = std::max(mapping.file_offset, elf_header_size);
  const std::uint64_t end = mapping.file_offset + mapping.size;
  const std::uint64_t least = round_up(code.end - std::min(code.end, end), smallest_page);
  if (code.begin < first || least != round_down(code.begin - first, smallest_page)) {
    return std::nullopt;
  }
  return Segment{mapping.file_offset, mapping.size, mapping.file_offset + least};
}

using Fit = std::optional<Segment> (*)(CodeRange, const FileMapping&);

/// Adds the mappings that fit one of `ranges` each, unless another fits it too.
void add_unique_fits(std::span<const CodeRange> ranges, const FileMappings& mappings, Fit fit,
                     std::vector<Segment>& layout) {
  for (const CodeRange range : ranges) {
    const auto fits_range = [&](const FileMapping& other) { return fit(range, other).has_value(); };
    const auto mapping = std::ranges::find_if(mappings, fits_range);
    if (mapping == mappings.end()) {
      continue;
    }
    const auto is_rival = [&](const FileMapping& other) {
      return other.file_offset != mapping->file_offset && fits_range(other);
    };
    const auto fits_mapping = [&](CodeRange other) { return fit(other, *mapping).has_value(); };
    if (const auto segment = fit(range, *mapping);
        segment && std::ranges::none_of(mappings, is_rival) &&
        std::ranges::count_if(ranges, fits_mapping) == 1) {
      layout.push_back(*segment);
    }
  }
}

}  // namespace

std::vector<Segment> deduce_layout(const SymbolTableInfo& symbols, const FileMappings& mappings) {
  std::vector<Segment> layout;
  for (const CodeRange segment : symbols.code_segments) {
    if (is_too_low_to_be_moved(segment)) {
      layout.push_back({segment.begin, segment.end - segment.begin, segment.begin});
    }
  }
  add_unique_fits(symbols.code_segments, mappings, as_whole_mapping, layout);
  if (const auto& extent = symbols.code_extent; extent && is_too_low_to_be_moved(*extent)) {
    layout.push_back({0, std::uint64_t{1} << 48, 0});
  } else if (extent) {
    add_unique_fits({&*extent, 1}, mappings, as_only_fit, layout);
  }
  return layout;
}

}  // namespace symbolicate
