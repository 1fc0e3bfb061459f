#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/file_finder.h"

namespace symbolicate {

/// The library that holds byte `offset` of the APK that a profile calls `apk`, which is among
/// `packages`: the one of its name, else the only one with a loadable library there.
[[nodiscard]] std::optional<PackedLibrary> packed_library_at(std::vector<FileRef> packages,
                                                             const ModuleId& apk,
                                                             std::uint64_t offset);

}  // namespace symbolicate
