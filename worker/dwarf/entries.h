#pragma once

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include "worker/dwarf/dwarf.h"
#include "worker/dwarf/entry.h"

namespace symbolicate::worker {

/// One thread's access to a module's DWARF. It reads each entry where it lies: LLVM's own lookups
/// would first index all entries of a unit, and keep them for good.
class Entries {
 public:
  Entries(const DwarfFiles& files, Warnings& warnings);

  [[nodiscard]] const DwarfFiles& files() const { return files_; }
  [[nodiscard]] llvm::DWARFContext& context() const { return *main_; }
  /// A context for one more file, whose complaints become warnings.
  [[nodiscard]] std::unique_ptr<llvm::DWARFContext> open(const DwarfSections& sections) const;
  void warn(llvm::Error error) const;

  /// Empty if the entry has none of `attributes`, or its text is in a dwz file that is missing.
  [[nodiscard]] std::string_view text(const llvm::DWARFDie& entry,
                                      llvm::ArrayRef<llvm::dwarf::Attribute> attributes) const;
  /// The entry that one of `attributes` refers to, which may be in another unit or the dwz file.
  [[nodiscard]] std::optional<Entry> follow(
      const Entry& entry, llvm::ArrayRef<llvm::dwarf::Attribute> attributes) const;
  /// Relative to the module; empty for code that the linker has discarded.
  [[nodiscard]] Range live_range(std::uint64_t low, std::uint64_t high) const;
  /// The entry's `live_range`s.
  [[nodiscard]] llvm::SmallVector<Range, 4> ranges(const llvm::DWARFDie& entry) const;

 private:
  const DwarfFiles& files_;
  Warnings& warnings_;
  std::unique_ptr<llvm::DWARFContext> main_;
  std::unique_ptr<llvm::DWARFContext> supplement_;
};

/// Reads the scopes of `unit` and the lines of `skeleton`, which is the same unit unless it is
/// split.
[[nodiscard]] Unit read_unit(const Entries& entries, llvm::DWARFUnit& skeleton,
                             llvm::DWARFUnit& unit, Ranges wanted, StringTable& text);

}  // namespace symbolicate::worker
