#pragma once

#include "base/thread_budget.h"
#include "model/profile.h"
#include "model/rewriter.h"

namespace symbolicate {

/// Gives a profile's frames the names that were found, with a frame and a stack row for each
/// inlined call in place of any from before. A frame for which nothing was found stays as it is.
void apply_symbols(const ProfileSymbols& symbols, Profile& profile, ThreadBudget& budget);

}  // namespace symbolicate
