#pragma once

#include "base/bytes/file.h"
#include "base/bytes/zip_reader.h"

namespace symbolicate {

/// Lists a zip that has lost its central directory, by walking its members' own headers.
/// Throws Error if there is not even one.
[[nodiscard]] ZipListing salvage_zip(const MappedFile& zip, const std::string& location,
                                     std::uint64_t limit);

}  // namespace symbolicate
