#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace symbolicate {

/// A member whose content lies in a file as a raw deflate stream, so that it can be packed on any
/// thread, and long before the archive is put together.
struct PackedMember {
  std::string name{};
  std::string path{};
  std::uint32_t crc = 0;
  std::uint64_t size = 0;  ///< Unpacked.
};

/// Writes a new zip, with fixed dates, so that equal members give equal bytes.
void write_zip(const std::string& path, std::span<const PackedMember> members);

}  // namespace symbolicate
