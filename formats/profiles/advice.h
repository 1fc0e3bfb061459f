#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// For a recording that we know and cannot read, what it is and the command that converts it.
/// Empty for any other file.
[[nodiscard]] std::string advice_for_file(std::string_view head);

/// The same for a directory or zip that holds no profile, by the path of one of its files.
[[nodiscard]] std::string advice_for_member(std::string_view path);

}  // namespace symbolicate
