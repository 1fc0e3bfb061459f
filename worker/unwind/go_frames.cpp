#include <llvm/BinaryFormat/ELF.h>

#include <ranges>

#include "worker/go/function_table.h"
#include "worker/unwind/frame_section.h"

namespace symbolicate::worker {
namespace {

class GoFrames final : public FrameSection {
 public:
  GoFrames(go::FunctionTable table, bool is_arm64)
      : table_(std::move(table)), is_arm64_(is_arm64) {}

  void read(Range wanted, RuleList& list) const override {
    const auto all = std::views::iota(std::uint32_t{0}, table_.size());
    const auto end_of = [&](std::uint32_t index) { return table_.function(index).range.end; };
    for (auto at = std::ranges::upper_bound(all, wanted.begin, {}, end_of); at != all.end(); ++at) {
      const go::Function function = table_.function(*at);
      if (function.range.begin >= wanted.end) {
        break;
      }
      for (const go::Run& run : table_.runs(function, function.frame_sizes)) {
        list.add(run.range, function.is_outermost      ? outermost_rule
                            : function.switches_stacks ? unusable_rule
                                                       : rule_for(run.value));
      }
    }
  }

 private:
  [[nodiscard]] UnwindRule rule_for(std::int32_t frame_size) const {
    if (frame_size < 0 || frame_size > INT32_MAX - 8) {
      return unusable_rule;
    }
    if (is_arm64_) {
      return {.frame_address = in_register(arm64_stack_pointer, frame_size),
              .return_address = frame_size == 0 ? in_register(arm64_link_register)
                                                : on_stack(arm64_stack_pointer, 0)};
    }
    return x86_64_rule(frame_size);
  }

  go::FunctionTable table_;
  bool is_arm64_;
};

}  // namespace

std::unique_ptr<FrameSection> read_go_frames(const ElfFile& elf) {
  if (elf.section(".go.buildinfo").bytes.empty()) {
    return nullptr;
  }
  auto table = go::FunctionTable::find({elf.contents, elf.segments, elf.base});
  return table ? std::make_unique<GoFrames>(std::move(*table), elf.machine == llvm::ELF::EM_AARCH64)
               : nullptr;
}

}  // namespace symbolicate::worker
