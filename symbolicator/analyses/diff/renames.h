#pragma once

#include <vector>

#include "model/call_tree.h"

namespace symbolicate {

/// The sides of a comparison on which something was sampled.
struct Presence {
  bool before = false;
  bool after = false;

  [[nodiscard]] bool only_before() const { return before && !after; }
  [[nodiscard]] bool only_after() const { return after && !before; }
};

/// For each name, the one that it is compared under: itself, or its namesake after the change, if
/// its program, library or script was renamed.
[[nodiscard]] std::vector<Index> pair_functions(const NameTable& names,
                                                const std::vector<Presence>& presence);

}  // namespace symbolicate
