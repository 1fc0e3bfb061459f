#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "worker/binary.h"

namespace llvm::object {
struct coff_section;
}

namespace symbolicate::worker {

/// `guid` is the 16 bytes as they lie in a file.
[[nodiscard]] std::string windows_debug_id(std::string_view guid, std::uint32_t age);
/// Breakpad's name for a COFF machine.
[[nodiscard]] std::string windows_arch(unsigned machine);

/// Where a program's sections lie.
struct ImageLayout {
  void add(const llvm::object::coff_section& section);

  std::vector<Segment> segments;  ///< One for each section, in their order.
  std::vector<Range> code;        ///< Rising and disjoint.
};

}  // namespace symbolicate::worker
