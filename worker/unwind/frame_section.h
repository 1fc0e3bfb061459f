#pragma once

#include <memory>
#include <string_view>

#include "worker/elf/elf_file.h"
#include "worker/unwind/rule_list.h"

namespace symbolicate::worker {

/// The call frame information in one section of a file.
class FrameSection {
 public:
  virtual ~FrameSection() = default;
  /// Adds the rules that hold in `wanted`. Throws Error if they are damaged.
  virtual void read(Range wanted, RuleList& list) const = 0;
};

/// Null if the file has none. With the linker's index, only what is asked for is parsed.
[[nodiscard]] std::unique_ptr<FrameSection> read_eh_frame(const ElfFile& elf);
/// `bytes` must outlive the result.
[[nodiscard]] std::unique_ptr<FrameSection> read_debug_frame(const ElfFile& elf,
                                                             std::string_view bytes);
/// Null unless it is a Go program. Its runtime's table outlasts stripping, and unlike its DWARF
/// tells which functions switch stacks.
[[nodiscard]] std::unique_ptr<FrameSection> read_go_frames(const ElfFile& elf);

}  // namespace symbolicate::worker
