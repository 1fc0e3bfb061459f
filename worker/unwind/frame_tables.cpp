#include "worker/unwind/frame_tables.h"

#include <llvm/BinaryFormat/ELF.h>

#include "worker/unwind/known_code.h"

namespace symbolicate::worker {

void FrameTables::open(const Work& work) {
  std::vector<std::unique_ptr<FrameSection>> sections;
  debug_frames_.unpack(work);
  for (const auto& [name, bytes] : debug_frames_.contents()) {
    sections.push_back(read_debug_frame(elf_, bytes));
  }
  sections.push_back(read_eh_frame(elf_));
  sections.push_back(read_go_frames(elf_));
  std::erase(sections, nullptr);
  sections_ = std::move(sections);
}

UnwindRules FrameTables::rules(std::uint64_t block, const Work& work) {
  const bool known = elf_.machine == llvm::ELF::EM_X86_64 || elf_.machine == llvm::ELF::EM_AARCH64;
  if (!known || !elf_.little_endian || !elf_.is_64_bit) {
    return {};
  }
  if (!sections_) {
    open(work);
  }
  const Range in_file{block * UnwindRules::block_size, (block + 1) * UnwindRules::block_size};
  UnwindRules answer;
  RuleList list;
  for (const Segment& segment : elf_.segments) {
    const Range part = in_file & Range{segment.file_offset, segment.file_offset + segment.size};
    if (part.empty()) {
      continue;
    }
    const std::uint64_t shift = segment.address - segment.file_offset;
    const Range loaded{part.begin + shift, part.end + shift};
    for (const Range code : overlapping(elf_.code, loaded)) {
      const Range wanted = code & loaded;
      list.entries.clear();
      add_linker_rules(elf_, wanted, list);
      for (const auto& section : *sections_) {
        section->read(wanted, list);
      }
      add_signal_rules(elf_, wanted, list);
      for (auto [range, rule] : clip(flatten(list.entries), {&wanted, 1})) {
        rule.begin = range.begin - shift;
        rule.end = range.end - shift;
        answer.rules.push_back(rule);
      }
    }
  }
  std::ranges::sort(answer.rules, {}, &UnwindRule::begin);
  answer.saved = std::move(list.saved);
  answer.operations = std::move(list.operations);
  return answer;
}

}  // namespace symbolicate::worker
