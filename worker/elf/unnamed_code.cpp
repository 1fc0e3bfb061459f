// What an ELF file's code and unwind tables tell of functions that have no symbol.

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/MathExtras.h>

#include <ranges>

#include "worker/elf/elf_file.h"
#include "worker/elf/frame_index.h"

namespace symbolicate::worker {
namespace {

constexpr std::size_t stub_size = 16;

std::uint32_t word_at(std::string_view bytes, std::uint64_t offset, bool little_endian = true) {
  return llvm::DataExtractor(bytes, little_endian, 0).getU32(&offset);
}

template <unsigned bits>
std::uint64_t sign_extended(std::uint64_t value) {
  return static_cast<std::uint64_t>(llvm::SignExtend64<bits>(value));
}

/// The slot of "jmp *slot(%rip)", which may follow "endbr64" and have a "bnd" prefix.
std::optional<std::uint64_t> x86_64_slot(std::string_view stub, std::uint64_t address) {
  std::size_t at = stub.starts_with("\xf3\x0f\x1e\xfa") ? 4 : 0;
  at += stub.substr(at).starts_with('\xf2') ? 1U : 0U;
  if (!stub.substr(at).starts_with("\xff\x25")) {
    return std::nullopt;
  }
  return address + at + 6 + sign_extended<32>(word_at(stub, at + 2));
}

/// The slot of "adrp x16, page; ldr x17, [x16, offset]".
std::optional<std::uint64_t> arm64_slot(std::string_view stub, std::uint64_t address) {
  const std::uint32_t adrp = word_at(stub, 0);
  const std::uint32_t ldr = word_at(stub, 4);
  if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) {
    return std::nullopt;
  }
  const std::uint64_t pages = sign_extended<21>((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3));
  return (address & ~std::uint64_t{0xfff}) + (pages << 12) + std::uint64_t{ldr >> 10 & 0xfff} * 8;
}

/// Where the first function after `address` starts, by the index of 32-bit Arm's unwind tables.
std::optional<std::uint64_t> next_arm_function(const ElfFile& elf, const ElfFile::Section& index,
                                               std::uint64_t address) {
  constexpr std::size_t row_size = 8;
  const auto start = [&](std::size_t row) {
    return index.address + row * row_size +
           sign_extended<31>(word_at(index.bytes, row * row_size, elf.little_endian));
  };
  const auto rows = std::views::iota(std::size_t{0}, index.bytes.size() / row_size);
  const auto found = std::ranges::upper_bound(rows, address, {}, start);
  return found == rows.end() ? std::nullopt : std::optional(start(*found));
}

}  // namespace

void add_stubs(const ElfFile& elf, TextArena& names, std::vector<CodeSymbol>& symbols) {
  const bool arm64 = elf.machine == llvm::ELF::EM_AARCH64;
  if (!arm64 && elf.machine != llvm::ELF::EM_X86_64) {
    return;
  }
  const auto imports = elf.imports();
  for (const auto& section : {elf.section(".plt"), elf.section(".plt.sec")}) {
    // Arm's stubs are longer when they check branch targets, so each instruction is tried.
    for (std::size_t at = 0; at + stub_size <= section.bytes.size(); at += arm64 ? 4 : stub_size) {
      const std::uint64_t address = section.address + at;
      const auto slot =
          (arm64 ? arm64_slot : x86_64_slot)(section.bytes.substr(at, stub_size), address);
      if (const auto import = slot ? imports.find(*slot) : imports.end(); import != imports.end()) {
        symbols.push_back({address, stub_size, names.keep(std::string(import->second) + "@plt"),
                           Rank::last_resort});
      }
    }
  }
}

void bound_by_unwind_tables(const ElfFile& elf, std::vector<CodeSymbol>& symbols) {
  const FrameIndex frames(elf);
  const auto arm_index = elf.section(".ARM.exidx");
  for (std::size_t i = symbols.size(); i-- > 0;) {
    if (symbols[i].size == 0 && !symbols[i].name.empty()) {
      if (const std::size_t row = frames.row_after(symbols[i].address); row < frames.size()) {
        symbols.push_back({.address = frames.function(row)});
      } else if (const auto next = next_arm_function(elf, arm_index, symbols[i].address)) {
        symbols.push_back({.address = *next});
      }
    }
  }
}

}  // namespace symbolicate::worker
