#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "model/stack_table.h"

namespace symbolicate {

/// Finds the browser windows that a thread's stacks ran code for. It looks at each row once, and
/// costs only as much as the rows that it is shown, since thousands of threads may share a table.
class WindowFinder {
 public:
  /// Until the next `take`, `table` must be the same.
  void add(const StackTable& table, StackIndex stack);
  /// The ids, without 0. It then begins anew.
  [[nodiscard]] std::set<std::uint64_t> take();

 private:
  std::set<std::uint64_t> windows_;
  std::uint64_t last_window_ = 0;
  /// For each row, the last turn in which it was seen.
  IndexedVector<StackIndex, std::uint32_t> seen_in_;
  std::uint32_t turn_ = 1;
};

}  // namespace symbolicate
