#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "base/json/document.h"

namespace symbolicate::gecko {

/// How often `byte` is in `text`, or up to 16 more. It is quick, for reserving room.
[[nodiscard]] std::size_t count_about(std::string_view text, char byte);

/// A `{"schema": {"column": position}, "data": [[cell, ...], ...]}`. Positions differ by version
/// and by feature, and rows drop their trailing cells.
class Table {
 public:
  /// `columns` are the wanted ones, numbered from 0 in this order.
  Table(json::Value table, std::initializer_list<std::string_view> columns);

  [[nodiscard]] bool has(std::size_t column) const {
    return std::ranges::find(wanted_at_, column) != wanted_at_.end();
  }
  /// Never too few, and quick: for reserving room.
  [[nodiscard]] std::size_t most_rows() const { return count_about(data_.raw(), '['); }
  [[nodiscard]] json::Value data() const { return data_; }
  /// Puts other rows under the same schema.
  void set_data(json::Value data) { data_ = data; }

  /// Calls `take_cell(column, cursor)`, which must take one value, for each wanted cell, and
  /// `end_row()` after each row.
  template <typename TakeCell, typename EndRow>
  [[gnu::flatten]] void read(TakeCell take_cell, EndRow end_row) const {
    if (!data_) {
      return;
    }
    json::Cursor cursor = data_.cursor();
    cursor.array([&] {
      std::size_t position = 0;
      cursor.array([&] {
        if (position < wanted_at_.size() && wanted_at_[position] != unwanted) {
          take_cell(wanted_at_[position], cursor);
        } else if (!cursor.null()) {
          cursor.skip();
        }
        ++position;
      });
      end_row();
    });
  }

 private:
  static constexpr std::size_t unwanted = ~std::size_t{0};

  json::Value data_;
  std::vector<std::size_t> wanted_at_;
};

}  // namespace symbolicate::gecko
