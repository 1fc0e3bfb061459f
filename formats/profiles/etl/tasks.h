#pragma once

#include "formats/profiles/etl/trace.h"

namespace symbolicate::etl {

/// Puts the events of an .etl file in time order, and works out what xperf does before it prints
/// them: that a process or thread first listed at the end was there all along, which threads start
/// in their program's executable, and which process each sample is of.
void settle_tasks(Trace& trace);

}  // namespace symbolicate::etl
