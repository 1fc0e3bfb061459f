#pragma once

#include <vector>

#include "model/profile.h"
#include "symbolicate/job.h"
#include "symbolicator/transforms/pattern.h"

namespace symbolicate {

/// Whether a selection looks at stacks.
[[nodiscard]] bool filters_stacks(const Selection& selection);

/// The part of a `Selection` that needs the functions' names. Any number of threads may use it.
class StackFilter {
 public:
  /// Throws UsageError for a pattern that is no regular expression.
  explicit StackFilter(const Selection& selection);

  /// Samples are chosen by their whole stacks, and only then are frames removed.
  void apply(Profile& profile, std::vector<Warning>& warnings) const;

 private:
  void drop_samples(Profile& profile) const;
  void drop_frames(Profile& profile) const;

  Selection selection_;
  std::vector<Pattern> focus_, ignore_, hide_;
};

}  // namespace symbolicate
