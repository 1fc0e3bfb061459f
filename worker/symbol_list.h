#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "worker/ranges.h"

namespace symbolicate::worker {

/// Which of several names for one address is shown: the first here.
enum class Rank : std::uint8_t { global, weak, local, last_resort };

/// An entry of a linker's symbol table.
struct CodeSymbol {
  std::uint64_t address = 0;
  std::uint64_t size = 0;   ///< 0 if unknown.
  std::string_view name{};  ///< Empty if all that is known is that some function starts here.
  Rank rank = Rank::global;
};

/// The functions that symbol tables name, each with an end.
class SymbolList {
 public:
  struct Function {
    Range range{};  ///< The part of `extent` that no other symbol lies within.
    Range extent{};
    std::string_view name{};
    bool has_size = false;  ///< Else its end is only where something else is known to start.
  };

  SymbolList() = default;
  /// Keeps the symbols that lie in `code`. One without a size ends where the next function starts,
  /// or where its range of `code` does.
  SymbolList(std::vector<CodeSymbol> symbols, Ranges code);

  /// Rising and disjoint.
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  /// Where the one function starts that has this name: mangled, demangled, or without parameters.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name);

 private:
  std::vector<CodeSymbol> symbols_;
  std::vector<Function> functions_;
  /// Made on first use. It holds nothing for a name that several functions have.
  std::unordered_map<std::string, std::optional<std::uint64_t>> by_name_;
};

}  // namespace symbolicate::worker
