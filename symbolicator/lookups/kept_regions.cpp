#include "symbolicator/lookups/kept_regions.h"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "model/names/demangle.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

constexpr std::size_t max_kept_bytes = std::size_t{512} << 20;

std::size_t size_of(const CodeRegion& it) {
  const auto bytes = [](const auto&... rows) { return (std::span(rows).size_bytes() + ...); };
  return bytes(it.extents, it.scopes, it.spans, it.lines, it.function_starts, it.text,
               it.string_ends);
}

/// The row that reaches over `address`; a blank one before the first.
template <typename Row>
Row row_at(const std::vector<Row>& rows, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(rows, address, {}, &Row::begin);
  return after == rows.begin() ? Row{} : after[-1];
}

}  // namespace

std::optional<std::size_t> KeptRegions::lookup(const SymbolTable& table, std::uint64_t address,
                                               std::vector<DetailedFrame>& frames) {
  Kept* kept = find(address);
  if (kept == nullptr) {
    std::optional<CodeRegion> region = table.region_around(address);
    if (!region) {
      return std::nullopt;
    }
    add(std::move(*region));
    kept = &regions_.back();
  }
  try {
    return read_frames(*kept, address, frames);
  } catch (const std::out_of_range&) {
    throw Error("the worker's answer is garbled");
  }
}

KeptRegions::Kept* KeptRegions::find(std::uint64_t address) {
  const auto owner = owners_.upper_bound(address);
  if (owner == owners_.end() || address < owner->second.begin) {
    return nullptr;
  }
  regions_.splice(regions_.end(), regions_, owner->second.kept);
  return &regions_.back();
}

void KeptRegions::add(CodeRegion region) {
  for (bytes_ += size_of(region); bytes_ > max_kept_bytes && !regions_.empty();
       regions_.pop_front()) {
    bytes_ -= size_of(regions_.front().region);
    for (const CodeRegion::Extent& extent : regions_.front().region.extents) {
      owners_.erase(extent.end);
    }
  }
  const auto kept = regions_.insert(regions_.end(), {std::move(region)});
  for (const auto& [begin, end] : kept->region.extents) {
    owners_.insert_or_assign(end, Owner{begin, kept});
  }
}

std::size_t KeptRegions::read_frames(Kept& kept, std::uint64_t address,
                                     std::vector<DetailedFrame>& frames) {
  const CodeRegion& region = kept.region;
  const CodeRegion::Span span = row_at(region.spans, address);
  CodeRegion::Place place = row_at(region.lines, address).place;
  std::size_t count = 0;
  for (Index row = span.scope; row != no_index && count < region.scopes.size(); ++count) {
    const CodeRegion::Scope& scope = region.scopes.at(row);
    const auto [name, is_new] = kept.demangled.try_emplace(scope.name);
    if (is_new) {
      name->second = demangle(region.string(scope.name));
    }
    frames.resize(std::max(frames.size(), count + 1));
    DetailedFrame& frame = frames[count];
    frame.function = name->second;
    frame.file = place.file == no_index ? std::string_view() : region.string(place.file);
    frame.line = place.line;
    frame.column = place.column;
    frame.function_start = region.function_starts.at(span.function);
    place = scope.call;
    row = scope.parent;
  }
  return count;
}

}  // namespace symbolicate
