#pragma once

#include "model/profile.h"
#include "model/rewriter.h"

namespace symbolicate {

/// Gives a thread's frames the names that were found, with a frame and a stack row for each inlined
/// call in place of any from before. A frame for which nothing was found stays as it is.
void apply_symbols(const ProfileSymbols& symbols, Thread& thread);

}  // namespace symbolicate
