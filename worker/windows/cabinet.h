#pragma once

#include <cstdint>
#include <string>

namespace symbolicate::worker {

/// Unpacks the one file of a cabinet, such as a symbol store's "xul.pd_", to the path `to`.
void extract_cabinet(const std::string& path, const std::string& to, std::uint64_t limit);

}  // namespace symbolicate::worker
