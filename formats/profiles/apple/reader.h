#pragma once

#include <optional>

#include "formats/profiles/reader.h"

namespace symbolicate {

/// A report of `sample` or `spindump`, or a crash report in text.
[[nodiscard]] bool is_apple_report(std::string_view head);
[[nodiscard]] std::optional<Profile> read_apple_report(PeekStream& stream,
                                                       const ReadContext& context);

/// A line of JSON, then a crash report in JSON or any report in text.
[[nodiscard]] bool is_ips(std::string_view head);
/// Gives nothing for Apple's other diagnostics, such as those on memory.
[[nodiscard]] std::optional<Profile> read_ips(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
