#pragma once

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <optional>

namespace symbolicate::worker {

/// A debugging entry that was read where it lies, and so knows neither parent nor children.
struct Entry {
  /// Nothing if there is none at `offset`.
  static std::optional<Entry> read(llvm::DWARFUnit& unit, std::uint64_t offset) {
    Entry entry{&unit, {}, offset};
    const bool found = offset < unit.getNextUnitOffset() && unit.getUnitDIE() &&
                       entry.info.extractFast(unit, &entry.end, unit.getDebugInfoExtractor(),
                                              unit.getNextUnitOffset(), 0);
    return found ? std::optional(entry) : std::nullopt;
  }

  static std::optional<Entry> root_of(llvm::DWARFUnit& unit) {
    return read(unit, unit.getOffset() + unit.getHeaderSize());
  }

  /// Valid while this is.
  [[nodiscard]] llvm::DWARFDie die() const { return {unit, &info}; }
  [[nodiscard]] llvm::dwarf::Tag tag() const { return info.getTag(); }
  [[nodiscard]] std::uint64_t offset() const { return info.getOffset(); }
  [[nodiscard]] bool has(llvm::dwarf::Attribute attribute) const {
    return die().find(attribute).has_value();
  }

  llvm::DWARFUnit* unit = nullptr;
  llvm::DWARFDebugInfoEntry info;
  std::uint64_t end = 0;  ///< Of its attributes. Its children follow, if it has any.
};

}  // namespace symbolicate::worker
