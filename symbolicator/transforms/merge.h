#pragma once

#include <vector>

#include "model/profile.h"
#include "symbolicate/analysis.h"

namespace symbolicate {

/// One profile with every sample of `profiles`, of which there must be at least one. What the
/// result cannot express is said in `warnings`.
[[nodiscard]] Profile merge_profiles(std::vector<Profile> profiles, MergeMode mode,
                                     std::vector<Warning>& warnings);

}  // namespace symbolicate
