#include "worker/unwind/frame_section.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Support/Casting.h>
#include <llvm/Support/Endian.h>

#include "worker/elf/frame_index.h"
#include "worker/llvm.h"

namespace symbolicate::worker {
namespace {

using llvm::dwarf::FDE;
using llvm::dwarf::UnwindLocation;

UnwindValue value_of(const UnwindLocation& location, RuleList& list) {
  using From = UnwindValue::From;
  // LLVM tells whether a location is in memory only by comparing it.
  if (location.getLocation() == UnwindLocation::CFAPlusOffset) {
    return {.from = From::frame_address,
            .in_memory = location == UnwindLocation::createAtCFAPlusOffset(location.getOffset()),
            .offset = location.getOffset()};
  }
  if (location.getLocation() == UnwindLocation::RegPlusOffset) {
    return {.from = From::base_register,
            .base_register = static_cast<std::uint8_t>(
                std::min<std::uint32_t>(location.getRegister(), unwound_register_count)),
            .offset = location.getOffset()};
  }
  const auto expression = location.getDWARFExpressionBytes();
  if (!expression) {
    return {};
  }
  const auto first = static_cast<std::uint32_t>(list.operations.size());
  for (const auto& operation : *expression) {
    const bool has_operand = !operation.isError() && operation.getNumOperands() > 0;
    list.operations.push_back(
        {operation.isError() ? std::uint8_t{0} : operation.getCode(),
         has_operand ? static_cast<std::int64_t>(operation.getRawOperand(0)) : 0});
  }
  return {.from = From::expression,
          .in_memory = location == UnwindLocation::createAtDWARFExpression(*expression),
          .first_operation = first,
          .operation_count = static_cast<std::uint32_t>(list.operations.size()) - first};
}

void add_row(const llvm::dwarf::UnwindRow& row, const llvm::dwarf::CIE& common, Range range,
             RuleList& list) {
  const std::uint64_t return_register = common.getReturnAddressRegister();
  UnwindRule rule{.frame_address = value_of(row.getCFAValue(), list),
                  .return_address = {.from = UnwindValue::From::base_register,
                                     .base_register = static_cast<std::uint8_t>(return_register)},
                  .is_signal_frame = common.getAugmentationString().contains('S')};
  llvm::SmallVector<SavedRegister, unwound_register_count> saved;
  for (std::uint8_t number = 0; number < unwound_register_count; ++number) {
    const auto location = row.getRegisterLocations().getRegisterLocation(number);
    if (!location || location->getLocation() == UnwindLocation::Same) {
      continue;
    }
    if (number == return_register) {
      rule.return_address = value_of(*location, list);
    } else {
      saved.push_back({number, value_of(*location, list)});
    }
  }
  list.add(range, rule, saved);
}

Range code_of(const FDE& function, const ElfFile& elf) {
  const std::uint64_t begin = function.getInitialLocation() - elf.base;
  return {begin, begin + function.getAddressRange()};
}

void add_function(const FDE& function, const ElfFile& elf, Range wanted, RuleList& list) {
  const Range code = code_of(function, elf);
  if ((code & wanted).empty()) {
    return;
  }
  list.add(code, unusable_rule);  // It stays where LLVM cannot interpret the entry.
  const auto rows = llvm::expectedToOptional(llvm::dwarf::UnwindTable::create(&function));
  for (std::size_t i = 0; rows && i < rows->size(); ++i) {
    const Range range{(*rows)[i].getAddress() - elf.base,
                      i + 1 < rows->size() ? (*rows)[i + 1].getAddress() - elf.base : code.end};
    if (!(range & code & wanted).empty()) {
      add_row((*rows)[i], *function.getLinkedCIE(), range & code, list);
    }
  }
}

/// Frame information whose first byte is loaded at the relative `address`, if it is loaded.
class ParsedFrames final : public FrameSection {
 public:
  ParsedFrames(const ElfFile& elf, std::string_view bytes, std::optional<std::uint64_t> address)
      : elf_(elf),
        frames_(elf.machine == llvm::ELF::EM_AARCH64 ? llvm::Triple::aarch64 : llvm::Triple::x86_64,
                address.has_value(), address ? *address + elf.base : 0) {
    check(frames_.parse(llvm::DWARFDataExtractor(bytes, true, sizeof(std::uint64_t))));
    for (const llvm::dwarf::FrameEntry& entry : frames_.entries()) {
      const auto* function = llvm::dyn_cast<FDE>(&entry);
      // The linker moves what it has discarded out of the code.
      if (function != nullptr && item_at(elf.code, code_of(*function, elf).begin) != nullptr) {
        functions_.push_back({code_of(*function, elf), function});
      }
    }
    functions_ = flatten(functions_);
  }

  void read(Range wanted, RuleList& list) const override {
    for (const Function& function : overlapping(functions_, wanted)) {
      add_function(*function.entry, elf_, wanted, list);
    }
  }

 private:
  struct Function {
    Range range;
    const FDE* entry;
  };

  const ElfFile& elf_;
  llvm::DWARFDebugFrame frames_;
  std::vector<Function> functions_;
};

/// LLVM parses only whole sections, which takes a second for a browser. So each function's entry
/// is made a section of its own, behind a copy of the common entry that it refers to.
class IndexedFrames final : public FrameSection {
 public:
  IndexedFrames(const ElfFile& elf, FrameIndex index) : elf_(elf), index_(index) {}

  void read(Range wanted, RuleList& list) const override {
    for (std::size_t row = std::max<std::size_t>(index_.row_after(wanted.begin), 1) - 1;
         row < index_.size() && index_.function(row) < wanted.end; ++row) {
      const std::uint64_t address = index_.entry(row);
      const std::string_view entry = entry_at(address);
      const std::string_view common =
          entry_at(address + length_size - llvm::support::endian::read32le(&entry[length_size]));
      std::string section = std::string(common).append(entry);
      llvm::support::endian::write32le(&section[common.size() + length_size],
                                       static_cast<std::uint32_t>(common.size() + length_size));
      ParsedFrames(elf_, section, address - common.size()).read(wanted, list);
    }
  }

 private:
  static constexpr std::size_t length_size = 4;

  /// Its length, its link to the common entry, and the rest.
  [[nodiscard]] std::string_view entry_at(std::uint64_t address) const {
    const std::string_view bytes = elf_.bytes_at(address);
    const std::size_t length =
        bytes.size() < length_size ? 0 : llvm::support::endian::read32le(bytes.data());
    if (length < length_size || length > bytes.size() - length_size) {
      throw Error("an entry of .eh_frame lies outside the file");
    }
    return bytes.substr(0, length_size + length);
  }

  const ElfFile& elf_;
  FrameIndex index_;
};

}  // namespace

std::unique_ptr<FrameSection> read_eh_frame(const ElfFile& elf) {
  if (const FrameIndex index(elf); index.size() > 0) {
    return std::make_unique<IndexedFrames>(elf, index);
  }
  const ElfFile::Section section = elf.section(".eh_frame");
  return section.bytes.empty()
             ? nullptr
             : std::make_unique<ParsedFrames>(elf, section.bytes, section.address);
}

std::unique_ptr<FrameSection> read_debug_frame(const ElfFile& elf, std::string_view bytes) {
  return std::make_unique<ParsedFrames>(elf, bytes, std::nullopt);
}

}  // namespace symbolicate::worker
