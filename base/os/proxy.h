#pragma once

#include <optional>
#include <string>

namespace symbolicate {

/// The proxy, as "host:port", that the system's settings give for `url`. Nothing where they give
/// none, or where the environment has a say: libcurl reads that itself.
[[nodiscard]] std::optional<std::string> system_proxy(const std::string& url);

}  // namespace symbolicate
