#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/unwind/rules.h"

namespace symbolicate {

/// A part of a binary's file, and where it is loaded.
struct Segment {
  std::uint64_t file_offset = 0;
  std::uint64_t size = 0;
  std::uint64_t address = 0;  ///< Relative to the module's base.
};

/// How x86 instructions are written. Other machines have one syntax.
enum class AssemblySyntax : std::uint8_t { att, intel };

struct Instruction {
  std::uint64_t address = 0;  ///< Relative to the module's base, like those in `text`.
  std::uint32_t size = 0;
  /// "callq 0x1040 <tug>". Data is ".word 0x..." and the like, as are bytes of no instruction.
  std::string text{};

  void fields(auto& each) { each(address, size, text); }
};

struct Disassembly {
  std::string arch{};                       ///< As in ModuleId.
  std::vector<Instruction> instructions{};  ///< Rising, and without gaps.
  std::string failure{};                    ///< Why there are none.

  void fields(auto& each) { each(arch, instructions, failure); }
};

/// The program or library itself, which has what symbols and debug files lack: its layout, its
/// unwind tables and its code. Any number of threads may use it.
class ModuleBinary : public UnwindTable {
 public:
  static constexpr std::uint64_t max_disassembled_size = std::uint64_t{4} << 20;

  [[nodiscard]] virtual std::span<const Segment> segments() const = 0;
  /// The instructions that begin within `size` bytes of `start`, which is relative and should be
  /// the start of one. Throws Error if the file proves damaged.
  [[nodiscard]] virtual Disassembly disassemble(std::uint64_t start, std::uint64_t size,
                                                AssemblySyntax syntax) const = 0;
};

}  // namespace symbolicate
