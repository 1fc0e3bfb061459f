#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/code_region.h"
#include "model/module_binary.h"
#include "model/symbols.h"
#include "symbolicate/module.h"
#include "symbolicate/report.h"

namespace symbolicate {

/// Addresses relative to the module's base.
struct CodeRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

struct SymbolTableInfo {
  ModuleId id{};
  /// Lines or function sizes from debug information, which ends the search; not just symbols.
  bool has_debug_info = false;
  /// Empty if the file does not tell, as a Breakpad file does not.
  std::vector<Segment> segments{};
  /// Roughly what keeping it open costs, in this process or a worker.
  std::uint64_t memory_bytes = 0;
  /// What its copy of the file takes of the temporary directory.
  std::uint64_t scratch_bytes = 0;
  /// The address that the module's base was linked at, if the file tells.
  std::optional<std::uint64_t> base_address{};
  /// The executable segments of an ELF file. A debug file keeps these, though not their offsets.
  std::vector<CodeRange> code_segments{};
  /// From the first function to the last, for a file that tells no more about the layout.
  std::optional<CodeRange> code_extent{};
};

/// The symbols of one module, of whatever kind. Any number of threads may use it.
class SymbolTable {
 public:
  virtual ~SymbolTable() = default;

  [[nodiscard]] virtual const SymbolTableInfo& info() const = 0;
  /// `addresses` are module-relative, rising and distinct. Throws Error if the file proves damaged.
  [[nodiscard]] virtual Symbols lookup(std::span<const std::uint64_t> addresses) const = 0;
  /// For many lookups of a few addresses each. Nothing from a table whose `lookup` is cheap anyway.
  [[nodiscard]] virtual std::optional<CodeRegion> region_around(std::uint64_t /*address*/) const {
    return std::nullopt;
  }
  /// Where the one function of this name, mangled or not, begins.
  [[nodiscard]] virtual std::optional<std::uint64_t> address_of(std::string_view /*name*/) const {
    return std::nullopt;
  }
  /// What was wrong with the file, as far as it has been read.
  [[nodiscard]] virtual std::vector<Warning> warnings() const { return {}; }
  /// The module's binary, if that is the file that these symbols were opened from; else null.
  [[nodiscard]] virtual const ModuleBinary* binary() const { return nullptr; }
  /// False once a file that it reads has changed, or has come to be where it looked for one.
  [[nodiscard]] virtual bool is_current() const { return true; }
};

}  // namespace symbolicate
