#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace symbolicate::perf {

/// How the samples of a file begin, which depends on the fields that were printed.
enum class Style : std::uint8_t {
  timed,
  untimed,     ///< With any line that is no frame of a call chain.
  headerless,  ///< After a blank line.
};

/// Nothing unless there is a sample or a record, and most lines are perf's. `skips_preamble` leaves
/// the lines above the first sample out of the count.
[[nodiscard]] std::optional<Style> style_of(std::string_view head, bool skips_preamble);

}  // namespace symbolicate::perf
