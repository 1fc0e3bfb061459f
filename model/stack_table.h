#pragma once

#include <cstdint>

#include "model/address.h"

namespace symbolicate {

/// One level of a stack: a function, an address, or both. An address with inlined calls has one
/// row for each level.
struct FrameRow {
  FunctionIndex function{};  ///< None for an address without a name.
  NameIndex file{};          ///< The source file, or the script's URL.
  Address address{};
  std::uint32_t line = 0;  ///< Where execution was; 0 if unknown.
  std::uint32_t column = 0;
  std::uint32_t function_line = 0;  ///< Where a script's function begins; 0 if unknown.
  std::uint32_t function_column = 0;
  NativeSymbolIndex symbol{};
  CategoryIndex category{};  ///< None: that of the caller.
  Index subcategory = no_index;
  NameIndex implementation{};  ///< The JIT tier.
  std::uint64_t inner_window_id = 0;
  std::uint32_t inline_depth = 0;  ///< 0 for the function that the others are inlined into.
  bool relevant_for_js = false;
  SourceIndex source{};
  OriginalLocationIndex original_location{};           ///< Of `line`.
  OriginalLocationIndex function_original_location{};  ///< Of `function_line`.

  bool operator==(const FrameRow&) const = default;
};

/// The machine code of one function.
struct NativeSymbol {
  Address start{};
  NameIndex name{};
  std::uint64_t size = 0;  ///< 0 if unknown.

  bool operator==(const NativeSymbol&) const = default;
};

struct StackRow {
  StackIndex prefix{};  ///< The caller's row, always an earlier one; none at a root.
  FrameIndex frame{};

  bool operator==(const StackRow&) const = default;
};

/// The stacks of one thread, as Gecko has them, or of many, as a recording has.
struct StackTable {
  IndexedVector<FrameIndex, FrameRow> frames{};
  IndexedVector<NativeSymbolIndex, NativeSymbol> symbols{};
  IndexedVector<StackIndex, StackRow> stacks{};

  /// The innermost frame of a stack.
  [[nodiscard]] const FrameRow& frame_of(StackIndex stack) const {
    return frames[stacks[stack].frame];
  }
};

/// Fills a `StackTable`, adding each distinct row once.
class StackTableBuilder {
 public:
  StackTable table;

  FrameIndex frame(const FrameRow& row) {
    return table.frames.intern(
        frames_, row,
        hash_of(row.function.row(), row.address.library().row(), row.address.value(),
                row.file.row(), row.line, row.column, row.function_line, row.inner_window_id));
  }
  NativeSymbolIndex symbol(const NativeSymbol& row) {
    return table.symbols.intern(symbols_, row,
                                hash_of(row.start.library().row(), row.start.value()));
  }
  StackIndex stack(StackIndex prefix, FrameIndex frame) {
    return table.stacks.intern(stacks_, {prefix, frame}, hash_of(prefix.row(), frame.row()));
  }
  void reserve_symbols(std::size_t count) { symbols_.reserve(count); }

 private:
  RowFinder frames_, symbols_, stacks_;
};

}  // namespace symbolicate
