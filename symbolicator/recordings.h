#pragma once

#include <cstdint>

#include "symbolicator/inputs.h"

namespace symbolicate {

/// Makes one `InputFile` of the files that are parts of one recording: those in one folder, and
/// those that the user named one by one, with the files beside them.
void join_recordings(Batch& batch, std::uint64_t limit);

}  // namespace symbolicate
