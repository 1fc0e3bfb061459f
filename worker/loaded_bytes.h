#pragma once

#include <span>
#include <string_view>

#include "model/symbol_table.h"

namespace symbolicate::worker {

/// The rest of the segment of `file` that is loaded at `address`; empty if there is none.
[[nodiscard]] inline std::string_view loaded_bytes(std::string_view file,
                                                   std::span<const Segment> segments,
                                                   std::uint64_t address) {
  for (const Segment& segment : segments) {
    if (address - segment.address < segment.size && segment.file_offset <= file.size()) {
      const std::string_view bytes = file.substr(segment.file_offset, segment.size);
      return bytes.substr(std::min<std::uint64_t>(address - segment.address, bytes.size()));
    }
  }
  return {};
}

}  // namespace symbolicate::worker
