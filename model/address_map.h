#pragma once

#include <cstdint>
#include <memory>

#include "base/interner.h"

namespace symbolicate {

/// Says which numbered thing, a mapping or an image, lies at each address of a process. A change
/// or a lookup takes logarithmic time. A copy, as for a fork, shares all that neither side changes.
class AddressMap {
 public:
  /// Puts `value` at `start` and up to `end`, in place of whatever was there.
  void assign(std::uint64_t start, std::uint64_t end, Index value);
  /// `no_index` where there is nothing.
  [[nodiscard]] Index find(std::uint64_t address) const;

 private:
  struct Node;
  std::shared_ptr<Node> root_;
};

}  // namespace symbolicate
