#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace symbolicate {

/// Calls `take` with the whole lines of a file, or of standard input for "-", that have arrived,
/// endings included, as soon as they have, and last with what follows the last ending. A line of
/// many megabytes comes in pieces. Gzip and UTF-16 are decoded; all else is passed on as it is.
void for_arriving_lines(const std::string& path, const std::function<void(std::string_view)>& take);

}  // namespace symbolicate
