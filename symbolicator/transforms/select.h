#pragma once

#include <vector>

#include "symbolicate/job.h"
#include "symbolicator/transforms/pattern.h"
#include "symbolicator/transforms/time_set.h"

namespace symbolicate {

[[nodiscard]] bool selects_all(const Selection& selection);

/// The times and threads of one profile that are selected.
struct Scope {
  TimeSet times{Span{}};
  IndexedVector<ThreadIndex, bool> has_thread{};
  std::vector<Warning> warnings{};
  bool is_measured_only = false;
};

/// Narrows profiles to the times and threads of a `Selection`. Any number of threads may use it.
class Selector {
 public:
  /// Throws UsageError for a selection that cannot be meant.
  explicit Selector(const Selection& selection);

  /// Throws Error if no thread is selected.
  [[nodiscard]] Scope scope_of(const Profile& profile) const;
  /// Touches nothing if all is selected.
  void apply(const Scope& scope, Profile& profile) const;

 private:
  void choose_times(const Profile& profile, Scope& scope) const;
  void choose_threads(const Profile& profile, Scope& scope) const;

  Selection selection_;
  Pattern matches_thread_, matches_process_;
};

}  // namespace symbolicate
