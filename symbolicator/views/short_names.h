#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// A function's name, printable and in at most `most` characters. It loses its template arguments
/// and return type first, then its parameters, and then its middle; the function's own name stays.
[[nodiscard]] std::string short_name(std::string_view name, std::size_t most);

}  // namespace symbolicate
