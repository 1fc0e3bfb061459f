#pragma once

#include <optional>

#include "formats/profiles/reader.h"

namespace symbolicate {

[[nodiscard]] bool is_perf_script(std::string_view head);
/// Gives nothing, among other files, for text that only quotes a few samples.
[[nodiscard]] std::optional<Profile> read_perf_script(PeekStream& stream,
                                                      const ReadContext& context);

}  // namespace symbolicate
