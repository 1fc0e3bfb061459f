#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The stacks of a crash report that are not those of its threads, and the gaps in any of them.
namespace symbolicate::apple {

/// The frame that stands for those that a report leaves out of a deep recursion.
inline constexpr std::string_view elided_recursion = "<elided recursion>";

/// The name of the stack that follows a line such as "*** First throw call stack:"; else empty.
[[nodiscard]] std::string backtrace_title(std::string_view line);

/// "(0x1a2b 0x3c4d)", or a part of that, as the texts of frames; nothing for any other line.
[[nodiscard]] std::optional<std::vector<std::string>> parse_address_list(std::string_view line);

/// One of the lines, such as "-------- RECURSION LEVEL 9", that are printed among frames.
[[nodiscard]] inline bool is_recursion_note(std::string_view line) {
  return line.starts_with("--------");
}

}  // namespace symbolicate::apple
