#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worker/dwarf/sections.h"

namespace symbolicate::worker {

/// The files that one module's DWARF is spread over.
struct DwarfFiles {
  DwarfSections main;
  /// What the file's addresses are relative to.
  std::uint64_t base = 0;
  /// Where the module has code. The linker moves what it has discarded elsewhere, mostly to 0.
  std::vector<Range> code{};
  /// What dwz has taken out of `main`.
  std::optional<DwarfSections> supplement{};
  /// Packages that may hold the other half of a split unit.
  std::vector<DwarfSections> packages{};
  /// The .dwo files that may be meant by a unit's recorded path. Any thread may call it.
  std::function<std::vector<DwarfSections>(const std::string& path)> find_split_unit{};
};

/// `warnings` must outlive the result.
[[nodiscard]] std::unique_ptr<DebugInfo> read_dwarf(DwarfFiles files, Warnings& warnings);

}  // namespace symbolicate::worker
