#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace symbolicate {

/// Whether a text has a match. Any number of threads may call it.
using Pattern = std::function<bool(std::string_view)>;

/// Throws UsageError, which speaks of "the `what` pattern", if it is no regular expression.
[[nodiscard]] Pattern compile_pattern(const std::string& what, const std::string& pattern);

}  // namespace symbolicate
