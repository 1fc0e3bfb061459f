#pragma once

#include "model/profile.h"

namespace symbolicate {

/// Ends each stack above the first of `Meta::dropped_functions`, as pprof does, so that what an
/// allocator does counts for its caller. Needs names, so it comes after symbolication.
void prune_dropped_functions(Profile& profile);

}  // namespace symbolicate
