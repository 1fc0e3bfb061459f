#pragma once

#include "symbolicator/analyses/diff/causes.h"

namespace symbolicate {

/// Replaces each culprit whose rise is nearly all in one of its callees by that callee.
void pass_blame_down(const PageRuns& page, std::vector<Culprit>& culprits);
/// Whether most of its stacks no longer begin where they did.
[[nodiscard]] bool has_unlike_stacks(const PageRuns& page);
/// Drops the culprits whose rise is no regression: time that moved to them as a function was
/// renamed or inlined or as stacks were unwound otherwise, and the longer waits of other threads on
/// a page that does more work.
void drop_excused(const PageRuns& page, std::vector<Culprit>& culprits);

}  // namespace symbolicate
