#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/string_table.h"

namespace symbolicate {

struct SymbolFrame {
  Index function = no_index;  ///< In `Symbols::strings`. Always set, and demangled.
  Index file = no_index;
  std::uint32_t line = 0;  ///< 0 if unknown.
  std::uint32_t column = 0;
};

/// What lies at one address.
struct Symbol {
  std::uint64_t address = 0;
  std::uint64_t function_start = 0;  ///< Of the outermost function; at most `address`.
  std::uint64_t function_size = 0;   ///< 0 if unknown.
  Index first_frame = 0;
  Index frame_count = 0;  ///< At least 1.
};

/// The answer to a batch of lookups in one module. It owns its text.
struct Symbols {
  StringTable strings{};
  std::vector<SymbolFrame> frames{};
  std::vector<Symbol> found{};  ///< By rising address. An address without a symbol is left out.

  /// Null if `address` has no symbol.
  [[nodiscard]] const Symbol* find(std::uint64_t address) const;
  /// Innermost first, so the last is the function that the others are inlined into.
  [[nodiscard]] std::span<const SymbolFrame> frames_of(const Symbol& symbol) const {
    return std::span(frames).subspan(symbol.first_frame, symbol.frame_count);
  }
  /// Records an address above all so far. Its frames are innermost first, and at least one.
  void add(std::uint64_t address, std::uint64_t function_start, std::uint64_t function_size,
           std::span<const SymbolFrame> its_frames);
  /// Copies a symbol of another answer, as that of `address`, which is above all so far.
  void add_from(const Symbols& other, const Symbol& symbol, std::uint64_t address);
};

}  // namespace symbolicate
