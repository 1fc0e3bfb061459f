#pragma once

#include <optional>

#include "worker/elf/elf_file.h"
#include "worker/unwind/frame_section.h"

namespace symbolicate::worker {

/// All that an ELF binary tells of its frames. Nothing is read until it is asked.
class FrameTables {
 public:
  /// `debug_frames` may have a .debug_frame: it is of the binary, or of its debug file.
  FrameTables(ElfFile elf, DwarfSections debug_frames)
      : elf_(std::move(elf)), debug_frames_(std::move(debug_frames)) {}
  FrameTables(const FrameTables&) = delete;
  FrameTables& operator=(const FrameTables&) = delete;

  /// For a block of the file; none unless it is of x86-64 or AArch64. Throws Error if the tables
  /// are damaged.
  [[nodiscard]] UnwindRules rules(std::uint64_t block, const Work& work);

 private:
  void open(const Work& work);

  ElfFile elf_;
  DwarfSections debug_frames_;
  std::optional<std::vector<std::unique_ptr<FrameSection>>> sections_;  ///< The best is last.
};

}  // namespace symbolicate::worker
