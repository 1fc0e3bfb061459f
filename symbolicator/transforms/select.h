#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/profile.h"
#include "symbolicate/job.h"

namespace symbolicate {

[[nodiscard]] bool selects_all(const Selection& selection);

/// Narrows profiles to a `Selection`. Any number of threads may use it.
class Selector {
 public:
  /// Throws UsageError for a selection that cannot be meant.
  explicit Selector(const Selection& selection);

  /// Touches nothing if all is selected. Throws Error if no thread is.
  void apply(Profile& profile, std::vector<Warning>& warnings) const;

 private:
  void select_time(Profile& profile, std::vector<Warning>& warnings) const;
  void select_threads(Profile& profile) const;

  Selection selection_;
  std::function<bool(std::string_view)> matches_thread_, matches_process_;
};

}  // namespace symbolicate
