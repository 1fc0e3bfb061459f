#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <queue>
#include <span>
#include <vector>

/// Sets of addresses. An "item" is anything with a `range`, or a Range itself.
namespace symbolicate::worker {

struct Range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;  ///< One past the last address.

  [[nodiscard]] bool empty() const { return begin >= end; }
  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  [[nodiscard]] Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

inline constexpr Range all_addresses{0, ~std::uint64_t{0}};

/// Rising and disjoint.
using Ranges = std::span<const Range>;

template <typename Item>
auto& range_of(Item& item) {
  if constexpr (requires { item.range; }) {
    return item.range;
  } else {
    return item;
  }
}

/// Those of `items`, which are rising and disjoint, that share an address with `range`.
template <typename Items>
auto overlapping(const Items& items, Range range) {
  const auto first = std::partition_point(std::begin(items), std::end(items), [&](auto& item) {
    return range_of(item).end <= range.begin;
  });
  const auto is_reached = [&](auto& item) {
    return !range.empty() && range_of(item).begin < range.end;
  };
  constexpr std::ptrdiff_t few = 4;  // There are seldom more.
  const bool are_few = std::end(items) - first > few && !is_reached(first[few]);
  const auto last =
      std::partition_point(first, are_few ? first + few : std::end(items), is_reached);
  return std::span(first, last);
}

/// The one of `items`, which are rising and disjoint, that holds `address`; else null.
template <typename Items>
auto* item_at(const Items& items, std::uint64_t address) {
  const auto found = overlapping(items, {address, address + 1});
  return found.empty() ? nullptr : found.data();
}

/// The parts of `items` that lie in `wanted`.
template <typename Item>
std::vector<Item> clip(const std::vector<Item>& items, Ranges wanted) {
  std::vector<Item> parts;
  for (const Item& item : items) {
    for (const Range range : overlapping(wanted, range_of(item))) {
      range_of(parts.emplace_back(item)) = range_of(item) & range;
    }
  }
  return parts;
}

/// Makes `items` rising and disjoint: each address goes to the last of those that hold it.
template <typename Item>
std::vector<Item> flatten(const std::vector<Item>& items) {
  std::vector<std::pair<std::uint64_t, std::size_t>> starts;
  starts.reserve(items.size());
  for (const Item& item : items) {
    starts.emplace_back(range_of(item).begin, starts.size());
  }
  // They come in long rising runs, which suit a merge.
  std::ranges::stable_sort(starts, {}, &decltype(starts)::value_type::first);

  std::vector<Item> flat;
  std::priority_queue<std::size_t> open;
  std::size_t last_owner = items.size();
  std::uint64_t at = 0;
  for (auto next = starts.begin(); next != starts.end() || !open.empty();) {
    at = open.empty() ? next->first : at;
    for (; next != starts.end() && next->first <= at; ++next) {
      open.push(next->second);
    }
    const std::size_t owner = open.top();
    std::uint64_t end = range_of(items[owner]).end;
    if (end <= at) {
      open.pop();
      continue;
    }
    end = next == starts.end() ? end : std::min(end, next->first);
    if (owner != last_owner) {
      range_of(flat.emplace_back(items[owner])).begin = at;
    }
    range_of(flat.back()).end = at = end;
    last_owner = owner;
    if (range_of(items[owner]).end == at) {
      open.pop();  // Else it would lie under all that follow, and slow each step.
    }
  }
  return flat;
}

}  // namespace symbolicate::worker
