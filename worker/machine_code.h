#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "model/module_binary.h"

namespace symbolicate::worker {

/// Arm's code has data within it, and on 32 bits two sets of instructions.
enum class CodeKind : std::uint8_t { plain, thumb, data };
/// By the address from which each holds.
using CodeKinds = std::map<std::uint64_t, CodeKind>;

/// What it takes to read a module's instructions.
struct MachineCode {
  std::string arch{};
  std::string_view file{};  ///< What the offsets of its segments count from.
  bool little_endian = true;
  std::function<void(CodeKinds&)> add_kinds{};  ///< Unset once `kinds` has them.
  CodeKinds kinds{};
};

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
