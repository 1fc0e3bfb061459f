#include "worker/unwind/known_code.h"

#include <llvm/BinaryFormat/ELF.h>

#include <array>

#include "worker/elf/frame_index.h"

namespace symbolicate::worker {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t plt_entry_size = 16;

/// A stub jumps through its slot. Until that is bound, it then pushes its number and goes to the
/// first entry, which pushes once more.
void add_x86_64_stubs(const ElfFile::Section& plt, Range wanted, RuleList& list) {
  const Range part = Range{plt.address, plt.address + plt.bytes.size()} & wanted;
  list.add(part, x86_64_rule(0));
  for (std::uint64_t at = (part.begin - plt.address) / plt_entry_size * plt_entry_size;
       !part.empty() && at < part.end - plt.address; at += plt_entry_size) {
    const std::string_view stub = plt.bytes.substr(at, plt_entry_size);
    const std::uint64_t begin = plt.address + at;
    if (stub.starts_with("\xff\x35")) {
      list.add({begin, begin + 6}, x86_64_rule(8));
      list.add({begin + 6, begin + plt_entry_size}, x86_64_rule(16));
    } else if (const std::size_t push = stub.starts_with("\xff\x25") ? 6 : 4;
               push < stub.size() && stub[push] == '\x68') {
      list.add({begin + push + 5, begin + plt_entry_size}, x86_64_rule(8));
    }
  }
}

/// Only the first entry uses the stack: "stp x16, x30, [sp, #-16]!".
void add_arm64_stubs(const ElfFile::Section& plt, RuleList& list) {
  const auto rule = [](std::int32_t pushed) {
    return UnwindRule{.frame_address = in_register(arm64_stack_pointer, pushed),
                      .return_address = in_register(arm64_link_register)};
  };
  list.add({plt.address, plt.address + plt.bytes.size()}, rule(0));
  if (const auto push = plt.bytes.substr(0, 8).find("\xf0\x7b\xbf\xa9"); push != plt.bytes.npos) {
    list.add({plt.address + push + 4, plt.address + 2 * plt_entry_size}, rule(16));
  }
}

/// glibc's loader starts in a few instructions that have no table, between functions that have.
void add_entry_point(const ElfFile& elf, RuleList& list) {
  constexpr std::uint64_t max_size = 128;
  const FrameIndex index(elf);
  const std::size_t next = index.row_after(elf.entry_point);
  if (next < index.size() && index.function(next) - elf.entry_point <= max_size) {
    list.add({elf.entry_point, index.function(next)}, outermost_rule);
  }
}

/// The call of rt_sigreturn, and the kernel's `sigcontext` on the stack.
struct Trampoline {
  std::string_view code;
  std::array<std::string_view, 2> paddings;  ///< What may be before it.
  std::uint8_t stack_pointer;
  std::int32_t context_offset;
  std::span<const std::uint8_t> registers;  ///< They end with the stack pointer; the pc follows.
};

constexpr auto x86_64_context =
    std::to_array<std::uint8_t>({8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7});
constexpr auto arm64_context = [] {
  std::array<std::uint8_t, unwound_register_count> numbers{};
  std::iota(numbers.begin(), numbers.end(), std::uint8_t{0});
  return numbers;
}();

constexpr Trampoline x86_64_trampoline{"\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"sv,
                                       {"\x90", "\xcc"},
                                       x86_64_stack_pointer,
                                       40,
                                       x86_64_context};
constexpr Trampoline arm64_trampoline{"\x68\x11\x80\xd2\x01\x00\x00\xd4"sv,
                                      {"\x1f\x20\x03\xd5", "\x00\x00\x00\x00"sv},
                                      arm64_stack_pointer,
                                      312,
                                      arm64_context};

void add_trampoline(const Trampoline& trampoline, Range range, RuleList& list) {
  std::vector<SavedRegister> saved;
  saved.reserve(trampoline.registers.size());
  std::int32_t offset = trampoline.context_offset;
  for (const std::uint8_t number : trampoline.registers) {
    saved.push_back({number, on_stack(trampoline.stack_pointer, offset)});
    offset += 8;
  }
  list.add(range,
           {.frame_address = saved.back().value,
            .return_address = on_stack(trampoline.stack_pointer, offset),
            .is_signal_frame = true},
           saved);
}

}  // namespace

void add_linker_rules(const ElfFile& elf, Range wanted, RuleList& list) {
  add_entry_point(elf, list);
  for (const std::string_view name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (elf.machine == llvm::ELF::EM_AARCH64) {
      add_arm64_stubs(elf.section(name), list);
    } else {
      add_x86_64_stubs(elf.section(name), wanted, list);
    }
  }
}

void add_signal_rules(const ElfFile& elf, Range wanted, RuleList& list) {
  const Trampoline& trampoline =
      elf.machine == llvm::ELF::EM_AARCH64 ? arm64_trampoline : x86_64_trampoline;
  const Range* section = item_at(elf.code, wanted.begin);
  constexpr std::uint64_t margin = 16;
  const std::uint64_t first = wanted.begin - std::min(margin, wanted.begin - section->begin);
  const std::string_view code = elf.bytes_at(first).substr(0, wanted.end - first + margin);
  for (std::size_t at = 0; (at = code.find(trampoline.code, at)) != code.npos; ++at) {
    // A return address is looked up one byte back.
    const bool padded = std::ranges::any_of(trampoline.paddings, [&](std::string_view padding) {
      return code.substr(0, at).ends_with(padding);
    });
    add_trampoline(trampoline, {first + at - (padded ? 1 : 0), first + at + trampoline.code.size()},
                   list);
  }
}

}  // namespace symbolicate::worker
