#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/interner.h"
#include "base/json/document.h"

namespace symbolicate::processed {

/// A `{"column": [...], "length": n}`. Each column comes back `size()` long. Old versions leave
/// columns out, or short, so only those that are asked for as `required` are checked for that.
class TableReader {
 public:
  /// Without `length`, the column `first` gives it. An absent table is empty.
  TableReader(json::Value owner, std::string_view name, std::string_view first);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] json::Value operator[](std::string_view column) const;
  [[nodiscard]] bool has(std::string_view column) const { return (*this)[column].is_array(); }

  /// NaN for null.
  [[nodiscard]] std::vector<double> numbers(std::string_view column) const;
  /// `numbers`, but empty if there is no such column.
  [[nodiscard]] std::vector<double> optional_numbers(std::string_view column) const;
  /// The column "time", or the running sum of "timeDeltas".
  [[nodiscard]] std::vector<double> times() const;
  /// Rows of a table of `limit` rows; `no_index` for null or -1.
  [[nodiscard]] std::vector<Index> indices(std::string_view column,
                                           std::size_t limit = no_index) const;
  /// `indices`, of which none may be missing.
  [[nodiscard]] std::vector<Index> required(std::string_view column, std::size_t limit) const;
  /// `indices`, typed.
  template <typename RowIndex>
  [[nodiscard]] std::vector<RowIndex> rows(std::string_view column, std::size_t limit) const {
    const std::vector<Index> cells = indices(column, limit);
    return {cells.begin(), cells.end()};
  }
  /// `indices`, where a row whose `flags` lack `flag` has none. Without flags, all rows count.
  [[nodiscard]] std::vector<Index> flagged(std::string_view column, unsigned flag,
                                           std::size_t limit = no_index) const;
  /// Whether each row has `flag`; in a table without flags, the booleans of `column`.
  [[nodiscard]] std::vector<bool> booleans(std::string_view column, unsigned flag) const;
  /// Exact for all 64 bits; `absent` for null or -1.
  [[nodiscard]] std::vector<std::uint64_t> integers(std::string_view column,
                                                    std::uint64_t absent) const;

  /// JSON text.
  [[nodiscard]] std::vector<std::string_view> texts(std::string_view column) const;

  [[noreturn]] void fail(std::string_view column, std::size_t row, std::string_view problem) const;

 private:
  template <typename Cell, typename Read>
  std::vector<Cell> read(std::string_view column, Cell absent, const Read& read_cell) const;

  [[nodiscard]] std::vector<bool> flags(std::string_view column) const;

  std::string_view name_;
  std::vector<Index> flags_;
  std::vector<json::Member> members_;
  Index size_ = 0;
};

}  // namespace symbolicate::processed
