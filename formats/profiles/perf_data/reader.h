#pragma once

#include <optional>

#include "formats/profiles/reader.h"

namespace symbolicate {

[[nodiscard]] bool is_perf_data(std::string_view head);
/// A recording of Linux perf or of Android's simpleperf. It is read twice, through `context.file`.
[[nodiscard]] std::optional<Profile> read_perf_data(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
