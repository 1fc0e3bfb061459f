#pragma once

#include <functional>
#include <vector>

#include "symbolicator/transforms/time_set.h"

namespace symbolicate {

enum class Pauses { keep, drop };

/// What happened within `times` in every thread, with the times as they were, and without the
/// tables that only the rest needed.
[[nodiscard]] Profile cut(const Profile& profile, const TimeSet& times, Pauses pauses);
/// Calls `take` with each cut, and its number. The spans are in order, and do not overlap. This
/// takes time in proportion to the profile, however many there are.
void cut_each(const Profile& profile, const std::vector<Span>& spans,
              const std::function<void(const Profile&, std::size_t)>& take);

/// A counter is shown with the threads of its process.
void drop_counters_without_threads(Profile& profile);

}  // namespace symbolicate
