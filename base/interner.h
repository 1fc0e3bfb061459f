#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace symbolicate {

/// A row of a table.
using Index = std::uint32_t;
inline constexpr Index no_index = ~Index{0};

template <typename... Integer>
[[nodiscard]] constexpr std::uint64_t hash_of(Integer... values) {
  std::uint64_t hash = 0;
  ((hash = (hash ^ (hash >> 32) ^ static_cast<std::uint64_t>(values)) * 0x9E3779B97F4A7C15U), ...);
  return hash;
}

/// Finds the rows of a table by their content, without holding a copy of them.
class RowFinder {
 public:
  /// The row with this hash for which `equals(row)` holds. If there is none, `fresh`, which the
  /// caller must then add to the table.
  template <typename Equals>
  Index find_or_add(std::uint64_t hash, Index fresh, const Equals& equals) {
    if (used_ * 2 >= slots_.size()) {
      reserve(used_ + 1);
    }
    const auto tag = static_cast<std::uint32_t>(hash >> 32);
    Slot& slot = slots_[probe(
        tag, [&](const Slot& taken) { return taken.tag == tag && equals(taken.row); })];
    if (slot.row == no_index) {
      slot = {tag, fresh};
      ++used_;
    }
    return slot.row;
  }

  /// The row with this hash for which `equals(row)` holds, or `no_index`.
  template <typename Equals>
  [[nodiscard]] Index find(std::uint64_t hash, const Equals& equals) const {
    const auto tag = static_cast<std::uint32_t>(hash >> 32);
    const auto matches = [&](const Slot& taken) { return taken.tag == tag && equals(taken.row); };
    return slots_.empty() ? no_index : slots_[probe(tag, matches)].row;
  }

  /// Makes room for `count` rows in all. Growing to that by steps costs as much as adding them.
  void reserve(std::size_t count) {
    if (count * 2 > slots_.size()) {
      resize(std::bit_ceil(std::max<std::size_t>(16, count * 2)));
    }
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    Index row = no_index;
  };

  template <typename Matches>
  [[nodiscard]] std::size_t probe(std::uint32_t tag, const Matches& matches) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = tag & mask;
    while (slots_[at].row != no_index && !matches(slots_[at])) {
      at = (at + 1) & mask;
    }
    return at;
  }

  [[gnu::noinline]] void resize(std::size_t size) {
    const auto old = std::exchange(slots_, std::vector<Slot>(size));
    for (const Slot& slot : old) {
      if (slot.row != no_index) {
        slots_[probe(slot.tag, [](const Slot&) { return false; })] = slot;
      }
    }
  }

  std::vector<Slot> slots_;
  std::size_t used_ = 0;
};

/// The index of `row` in `rows`, where it is added unless `finder` has seen its equal.
template <typename Row>
Index intern_row(std::vector<Row>& rows, RowFinder& finder, const Row& row, std::uint64_t hash) {
  const auto fresh = static_cast<Index>(rows.size());
  const Index index = finder.find_or_add(hash, fresh, [&](Index i) { return rows[i] == row; });
  if (index == fresh) {
    rows.push_back(row);
  }
  return index;
}

}  // namespace symbolicate
