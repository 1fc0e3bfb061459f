#pragma once

#include <optional>

#include "formats/profiles/reader.h"

namespace symbolicate {

inline constexpr std::string_view xctrace_export_command =
    "xctrace export --input X.trace --output X.xml --xpath "
    "'/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]'";

/// The XML that `xctrace export` makes of an Instruments trace.
[[nodiscard]] bool is_xctrace(std::string_view head);
/// Gives nothing, among other files, for an export that has no table of samples.
[[nodiscard]] std::optional<Profile> read_xctrace(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
