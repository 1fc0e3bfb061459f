#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace symbolicate {

/// Whether this is a function in which Linux, macOS, Windows or a runtime makes a thread wait.
[[nodiscard]] bool is_wait_function(std::string_view name);

/// Tells which samples of a symbolicated profile are waiting: those in the category "Idle", those
/// that end in a wait function, and those whose thread used next to no CPU since the one before.
class IdleTest {
 public:
  explicit IdleTest(const Profile& profile);

  /// By its category and functions alone.
  [[nodiscard]] bool is_idle(const Thread& thread, StackIndex stack) const {
    return stack && idle_stacks_[thread.stack_table][stack.row()];
  }
  [[nodiscard]] bool is_idle_sample(const Thread& thread, std::size_t row) const;

 private:
  IndexedVector<StackTableIndex, std::vector<bool>> idle_stacks_;
  double most_idle_cpu_ = 0;  ///< For one interval, in the profile's unit.
};

}  // namespace symbolicate
