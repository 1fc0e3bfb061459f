#include "worker/disassembly.h"

#include <fmt/core.h>
#include <llvm-c/Target.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include "base/text.h"
#include "model/names/demangle.h"

namespace symbolicate::worker {
namespace {

/// A set of instructions, in LLVM's words.
struct InstructionSet {
  const char* triple;
  const char* features;
  std::size_t alignment;

  [[nodiscard]] bool is_x86() const { return alignment == 1; }
};

std::optional<InstructionSet> instruction_set(std::string_view arch, CodeKind kind) {
  constexpr const char* all_of_arm = "+neon,+crypto,+crc,+fp-armv8,+hwdiv,+hwdiv-arm";
  if (arch.starts_with("x86")) {
    return InstructionSet{arch == "x86" ? "i386" : "x86_64", "", 1};
  }
  if (arch.starts_with("arm64")) {
    return InstructionSet{"aarch64", "+all", 4};
  }
  if (arch.starts_with("arm")) {
    return kind == CodeKind::plain ? InstructionSet{"armv8a", all_of_arm, 4}
                                   : InstructionSet{"thumbv8a", all_of_arm, 2};
  }
  return std::nullopt;
}

/// Registers the machines when the first is needed, so that no other request pays for them.
const llvm::Target& target_of(const char* triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64Disassembler();
  LLVMInitializeARMTargetInfo();
  LLVMInitializeARMTargetMC();
  LLVMInitializeARMDisassembler();
  std::string error;
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

/// The first `size` of `bytes`, which are no instruction.
Instruction data_at(std::uint64_t address, std::string_view bytes, std::size_t size) {
  size = size <= bytes.size() ? size : 1;
  std::uint32_t value = 0;
  for (std::size_t i = size; i-- > 0;) {
    value = value << 8 | static_cast<unsigned char>(bytes[i]);
  }
  const std::string_view directive = size == 4 ? "word" : size == 2 ? "short" : "byte";
  return {address, static_cast<std::uint32_t>(size),
          fmt::format(".{} {:#0{}x}", directive, value, 2 * size + 2)};
}

class Decoder {
 public:
  Decoder(InstructionSet set, AssemblySyntax syntax)
      : set_(set),
        target_(target_of(set.triple)),
        registers_(target_.createMCRegInfo(set.triple)),
        dialect_(target_.createMCAsmInfo(*registers_, set.triple, {})),
        processor_(target_.createMCSubtargetInfo(set.triple, "", set.features)),
        opcodes_(target_.createMCInstrInfo()),
        context_(llvm::Triple(set.triple), dialect_.get(), registers_.get(), processor_.get()),
        decoder_(target_.createMCDisassembler(*processor_, context_)),
        analysis_(target_.createMCInstrAnalysis(opcodes_.get())),
        printer_(target_.createMCInstPrinter(
            llvm::Triple(set.triple), syntax == AssemblySyntax::intel && set.is_x86() ? 1 : 0,
            *dialect_, *opcodes_, *registers_)) {
    printer_->setPrintImmHex(true);
    printer_->setPrintBranchImmAsAddress(true);
  }

  Instruction decode(std::uint64_t address, std::string_view bytes, const SymbolList& symbols) {
    llvm::MCInst decoded;
    std::uint64_t size = 0;
    if (decoder_->getInstruction(decoded, size, llvm::arrayRefFromStringRef(bytes), address,
                                 llvm::nulls()) == llvm::MCDisassembler::Fail ||
        size == 0) {
      return data_at(address, bytes, set_.alignment);
    }
    std::string text;
    llvm::raw_string_ostream stream(text);
    // x86 counts its branches from the end of the instruction.
    printer_->printInst(&decoded, address + (set_.is_x86() ? size : 0), "", *processor_, stream);
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    return {address, static_cast<std::uint32_t>(size),
            llvm::join(words, " ") + callee(decoded, {address, address + size}, symbols)};
  }

 private:
  /// " <name>" if it goes to the start of a function.
  [[nodiscard]] std::string callee(const llvm::MCInst& decoded, Range place,
                                   const SymbolList& symbols) const {
    std::uint64_t target = 0;
    if ((!analysis_->isCall(decoded) && !analysis_->isBranch(decoded)) ||
        !analysis_->evaluateBranch(decoded, place.begin, place.size(), target)) {
      return {};
    }
    const auto* function = item_at(symbols.functions(), target);
    return function != nullptr && function->extent.begin == target
               ? " <" + printable(demangle(function->name)) + ">"
               : "";
  }

  InstructionSet set_;
  const llvm::Target& target_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> dialect_;
  std::unique_ptr<llvm::MCSubtargetInfo> processor_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> decoder_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

/// Where no symbol tells, 32-bit Arm code is Thumb, as on Android, Debian, iOS and Windows.
CodeKind kind_at(const MachineCode& code, std::uint64_t address) {
  const auto next = code.kinds.upper_bound(address);
  return next == code.kinds.begin() ? CodeKind::thumb : std::prev(next)->second;
}

}  // namespace

Disassembly disassemble(Binary& binary, std::uint64_t start, std::uint64_t size,
                        AssemblySyntax syntax) {
  MachineCode& code = binary.code;
  if (code.add_kinds) {
    std::exchange(code.add_kinds, nullptr)(code.kinds);
  }
  const auto first_set = instruction_set(code.arch, kind_at(code, start));
  if (!first_set || !code.little_endian) {
    return {
        .arch = code.arch,
        .failure = "only little-endian x86 and Arm code is disassembled, and it is " + code.arch};
  }
  if (size > ModuleBinary::max_disassembled_size) {
    return {.arch = code.arch, .failure = "more than 4 MiB of code was asked for"};
  }
  start -= start % first_set->alignment;
  const std::string_view bytes = loaded_bytes(code.file, binary.facts.segments, start);
  if (bytes.empty()) {
    return {.arch = code.arch, .failure = "the binary has no code at " + to_hex(start)};
  }
  Disassembly result{.arch = code.arch};
  std::map<CodeKind, Decoder> decoders;
  for (std::size_t at = 0; at < std::min<std::uint64_t>(size, bytes.size());) {
    const std::uint64_t address = start + at;
    const CodeKind kind = kind_at(code, address);
    if (kind == CodeKind::data) {
      const auto next = code.kinds.upper_bound(address);
      const bool is_word =
          address % 4 == 0 && (next == code.kinds.end() || next->first >= address + 4);
      result.instructions.push_back(data_at(address, bytes.substr(at), is_word ? 4 : 1));
    } else {
      const InstructionSet set = instruction_set(code.arch, kind).value_or(*first_set);
      Decoder& decoder = decoders.try_emplace(kind, set, syntax).first->second;
      result.instructions.push_back(decoder.decode(address, bytes.substr(at), binary.symbols));
    }
    at += result.instructions.back().size;
  }
  return result;
}

}  // namespace symbolicate::worker
