#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace symbolicate::worker {

/// Unpacks the one file of a cabinet, such as a symbol store's "xul.pd_", to the path `to`.
void extract_cabinet(std::string_view bytes, const std::string& to, std::uint64_t limit);

}  // namespace symbolicate::worker
