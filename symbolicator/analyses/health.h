#pragma once

#include <vector>

#include "model/profile.h"
#include "symbolicate/analysis.h"
#include "symbolicator/transforms/select.h"

namespace symbolicate {

/// The signs that a profile misrepresents its run. A healthy one has none, and costs one pass over
/// its sample times. Only what is in `scope` is judged.
[[nodiscard]] std::vector<Warning> health_warnings(const Profile& profile,
                                                   const Expectations& expected,
                                                   const Scope& scope);

}  // namespace symbolicate
