#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "model/call_tree.h"

namespace symbolicate {

/// Whose a function is, as far as a profile tells.
enum class Origin : std::uint8_t {
  own_script,
  own_code,
  system,   ///< Of the operating system, a standard library, or the browser's own scripts.
  unknown,  ///< A label, or code without a name.
};

using LibraryNames = std::set<std::string, std::less<>>;

/// The libraries that were loaded from a directory of the operating system.
[[nodiscard]] LibraryNames system_libraries_of(const Profile& profile);
[[nodiscard]] Origin origin_of(const NameTable::Entry& function,
                               const LibraryNames& system_libraries);

[[nodiscard]] inline bool is_own(Origin origin) {
  return origin == Origin::own_script || origin == Origin::own_code;
}

}  // namespace symbolicate
