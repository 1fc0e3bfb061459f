#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/file_ref.h"

namespace symbolicate {

[[nodiscard]] inline bool is_zip(std::string_view head) {
  return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
}

struct ZipListing {
  /// The files, in the archive's order. Names can repeat. Reading one to its end checks its CRC.
  std::vector<FileRef> members;
  /// What was lost, if the archive is cut short; else empty. Its last member may then be cut too.
  std::string truncation;
};

/// Lists a zip. One that is not a file on disk is first copied to an anonymous file.
/// `limit` bounds that copy, and what is inflated to find the members of a cut archive.
[[nodiscard]] ZipListing list_zip(const FileRef& zip, std::uint64_t limit);

}  // namespace symbolicate
