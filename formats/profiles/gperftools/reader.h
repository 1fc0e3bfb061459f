#pragma once

#include <optional>
#include <string_view>

#include "formats/profiles/reader.h"

// The formats that came before profile.proto, and are read by way of it.
namespace symbolicate::gperftools {

[[nodiscard]] bool is_cpu_profile(std::string_view head);
[[nodiscard]] std::optional<Profile> read_cpu_profile(PeekStream& stream,
                                                      const ReadContext& context);

/// The heap profiles of tcmalloc and Go, and jemalloc's dumps.
[[nodiscard]] bool is_heap_profile(std::string_view head);
[[nodiscard]] std::optional<Profile> read_heap_profile(PeekStream& stream,
                                                       const ReadContext& context);

}  // namespace symbolicate::gperftools
