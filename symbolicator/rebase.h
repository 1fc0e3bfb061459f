#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/profile.h"
#include "model/symbol_table.h"

namespace symbolicate {

/// Turns the file offsets or absolute addresses that `perf script` prints into module-relative
/// ones: by the segments of the binary, else by where a function of known name lies, else by how
/// the code was mapped.
class Rebase {
 public:
  /// `binary` is of the same build as `table`; null if there is none.
  Rebase(const Library& library, const SymbolTable& table, const ModuleBinary* binary = nullptr);

  /// Nothing for an address outside the module, or if the symbols cannot place any.
  [[nodiscard]] std::optional<std::uint64_t> operator()(std::uint64_t address) const;
  /// Those of `addresses` that have a place, rising and distinct.
  [[nodiscard]] std::vector<std::uint64_t> all(std::span<const std::uint64_t> addresses) const;

  /// False if addresses could not be placed.
  [[nodiscard]] bool is_certain() const { return !warning_; }
  [[nodiscard]] const std::optional<Warning>& warning() const { return warning_; }

 private:
  std::vector<Segment> segments_;
  std::optional<Warning> warning_;
};

/// Rebases a profile's frames. `rebases` is by library, and null for those that stay as they are.
void rebase_frames(const IndexedVector<LibraryIndex, const Rebase*>& rebases, Profile& profile);

}  // namespace symbolicate
