#include "base/os/proxy.h"

namespace symbolicate {

std::optional<std::string> system_proxy(const std::string& /*url*/) { return std::nullopt; }

}  // namespace symbolicate
