#pragma once

#include "symbolicator/transforms/time_set.h"

namespace symbolicate {

enum class Pauses { keep, drop };

/// What happened within `times` in every thread, with the times as they were, and without the
/// tables that only the rest needed.
[[nodiscard]] Profile cut(const Profile& profile, const TimeSet& times, Pauses pauses);

}  // namespace symbolicate
