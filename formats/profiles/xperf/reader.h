#pragma once

#include <optional>

#include "formats/profiles/reader.h"

namespace symbolicate {

/// Reads the samples of an xperf dump. Gives nothing, among other files, for one without any.
[[nodiscard]] std::optional<Profile> read_xperf(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
