#pragma once

#include <cstdint>
#include <iterator>
#include <map>

#include "base/interner.h"

namespace symbolicate {

/// Says which numbered thing, a mapping or an image, lies at each address of a process.
class AddressMap {
 public:
  /// Puts `value` at `start` and up to `end`, in place of whatever was there.
  void assign(std::uint64_t start, std::uint64_t end, Index value) {
    if (start < end) {
      const auto last = from_.try_emplace(end, find(end)).first;
      from_.erase(from_.lower_bound(start), last);
      from_.emplace_hint(last, start, value);
    }
  }

  /// `no_index` where there is nothing.
  [[nodiscard]] Index find(std::uint64_t address) const {
    const auto above = from_.upper_bound(address);
    return above == from_.begin() ? no_index : std::prev(above)->second;
  }

 private:
  std::map<std::uint64_t, Index> from_;  ///< Each value holds up to the next key.
};

}  // namespace symbolicate
