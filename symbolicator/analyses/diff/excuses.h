#pragma once

#include "symbolicator/analyses/diff/causes.h"

namespace symbolicate {

/// Replaces each culprit whose rise is nearly all in one of its callees by that callee.
void pass_blame_down(const PageRuns& page, std::vector<Culprit>& culprits);
/// Drops the culprits whose rise is no regression: time that moved to them as a function was
/// renamed or inlined, and the longer waits of other threads on a page that does more work.
void drop_excused(const PageRuns& page, std::vector<Culprit>& culprits);

}  // namespace symbolicate
