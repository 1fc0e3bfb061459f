#pragma once

#include "symbolicate/analysis.h"

namespace symbolicate {

/// Warns of the pages that were left out, or that have too few runs to test.
void report_what_is_untested(Comparison& comparison, bool has_gate);
/// Fails a gate for each page that rose by more than `most_percent`, and if it cannot be checked.
void check_gate(double most_percent, Comparison& comparison);

}  // namespace symbolicate
