#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace symbolicate {

inline constexpr std::string_view off_cpu_metric = "off-cpu";

/// Turns context switches into the CPU time of samples, and into rows of `off_cpu_metric`.
class Schedule {
 public:
  struct Switch {
    double time = 0;
    StackIndex stack{};
    bool is_out = false;
  };

  void add(ThreadIndex thread, const Switch& change);
  /// Call it once all samples are in. `unknown_stack` is for waits that have none.
  void apply(Profile& profile, const std::function<StackIndex()>& unknown_stack);

 private:
  IndexedVector<ThreadIndex, std::vector<Switch>> switches_;
  bool has_switch_in_ = false;
};

}  // namespace symbolicate
