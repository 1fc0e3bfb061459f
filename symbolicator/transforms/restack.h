#pragma once

#include <functional>

#include "model/stack_table.h"

namespace symbolicate {

/// Rebuilds a table's stacks from the frames that are kept. Returns what became of each stack:
/// none, if no frame of it is left. If `collapses`, a function that calls itself is one frame.
[[nodiscard]] IndexedVector<StackIndex, StackIndex> restack(
    StackTable& table, const std::function<bool(const FrameRow&)>& keep, bool collapses);

}  // namespace symbolicate
