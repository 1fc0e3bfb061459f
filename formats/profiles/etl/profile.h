#pragma once

#include <string>

#include "formats/profiles/etl/trace.h"

namespace symbolicate::etl {

/// Plays a trace, whose events are in time order, to a `Tracker`.
[[nodiscard]] Profile profile_of(Trace trace, std::string product);

}  // namespace symbolicate::etl
