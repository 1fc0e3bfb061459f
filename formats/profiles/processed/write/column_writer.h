#pragma once

#include <functional>
#include <string_view>

#include "base/interner.h"
#include "base/json/emit.h"

namespace symbolicate::processed {

/// How a cell is written.
namespace cell {

inline constexpr auto number = json::emit_number;
inline constexpr auto time = json::emit_time;

inline void integer(Sink& out, std::uint64_t value) {
  value < 10 ? out.put(static_cast<char>('0' + value)) : json::emit_integer(out, value);
}
inline void index(Sink& out, Index value) {
  value == no_index ? out.write("null") : integer(out, value);
}
inline constexpr auto row = [](Sink& out, auto typed) { index(out, typed.row()); };
inline void null_if_zero(Sink& out, std::uint64_t value) {
  value == 0 ? out.write("null") : integer(out, value);
}
/// For the columns in which "none" is -1.
inline constexpr auto signed_index = [](Sink& out, auto value) {
  value == ~decltype(value){0} ? out.write("-1") : integer(out, value);
};
inline void boolean(Sink& out, bool value) { out.write(value ? "true" : "false"); }
inline void raw(Sink& out, std::string_view json) {
  json::emit_raw(out, json.empty() ? "null" : json);
}

}  // namespace cell

/// Writes `,"name":{"length":N,"column":[...],...}`.
class TableWriter {
 public:
  TableWriter(Sink& out, std::string_view name, std::size_t length) : out_(out) {
    key(name);
    out_.write(R"({"length":)");
    json::emit_integer(out_, length);
  }

  /// A column with `write_cell(out, field(row))` for each row.
  template <auto write_cell, typename Rows, typename Field = std::identity>
  TableWriter& column(std::string_view name, const Rows& rows, Field field = {}) {
    return column(name, rows, [&](const auto& row) { write_cell(out_, std::invoke(field, row)); });
  }

  /// A column whose cells `write_row(row)` writes.
  template <typename Rows, typename WriteRow>
  TableWriter& column(std::string_view name, const Rows& rows, WriteRow write_row) {
    key(name);
    char separator = '[';
    for (const auto& row : rows) {
      out_.put(separator);
      write_row(row);
      separator = ',';
    }
    out_.write(separator == '[' ? "[]" : "]");
    return *this;
  }

  /// A member that is not a column.
  TableWriter& member(std::string_view name, std::string_view json) {
    key(name);
    out_.write(json);
    return *this;
  }

  void end() { out_.put('}'); }

 private:
  void key(std::string_view name) {
    out_.write(",\"");
    out_.write(name);
    out_.write("\":");
  }

  Sink& out_;
};

}  // namespace symbolicate::processed
