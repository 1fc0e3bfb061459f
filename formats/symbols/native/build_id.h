#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// Two lower-case hex digits for each byte.
[[nodiscard]] std::string hex_of_bytes(std::string_view bytes);

/// The GNU build id among ELF notes, in hex; empty if there is none.
[[nodiscard]] std::string build_id_in_notes(std::string_view notes, bool little_endian);

/// The build id that the program headers of an ELF file lead to, if all that lies within `head`;
/// else empty. It lets a library of another build be refused unread, and without a worker.
[[nodiscard]] std::string build_id_in_head(std::string_view head);

}  // namespace symbolicate
