#pragma once

#include <functional>
#include <string_view>

#include "base/interner.h"
#include "base/json/emit.h"

namespace symbolicate::processed {

/// How a cell is written: like `json::format_integer`, if it is sure to be short.
namespace cell {

inline char* word(char* at, std::string_view text) { return at + text.copy(at, text.size()); }

inline constexpr auto number = json::format_number;
inline constexpr auto time = json::format_time;

inline char* integer(char* at, std::uint64_t value) { return json::format_integer(at, value); }
inline char* index(char* at, Index value) {
  return value == no_index ? word(at, "null") : integer(at, value);
}
inline constexpr auto row = [](char* at, auto typed) { return index(at, typed.row()); };
inline char* null_if_zero(char* at, std::uint64_t value) {
  return value == 0 ? word(at, "null") : integer(at, value);
}
/// For the columns in which "none" is -1.
inline constexpr auto signed_index = [](char* at, auto value) {
  return value == ~decltype(value){0} ? word(at, "-1") : integer(at, value);
};
inline char* boolean(char* at, bool value) { return value ? word(at, "true") : word(at, "false"); }

}  // namespace cell

/// JSON text; null if there is none.
inline void write_raw(Sink& out, std::string_view json) {
  json::emit_raw(out, json.empty() ? "null" : json);
}

/// Writes `,"name":{"length":N,"column":[...],...}`.
class TableWriter {
 public:
  TableWriter(Sink& out, std::string_view name, std::size_t length) : out_(out) {
    key(name);
    out_.write(R"({"length":)");
    json::emit_integer(out_, length);
  }

  /// A column with `format(at, field(row))` for each row.
  template <auto format, typename Rows, typename Field = std::identity>
  TableWriter& column(std::string_view name, const Rows& rows, Field field = {}) {
    key(name);
    out_.put('[');
    write_cells<format>(out_, rows, field);
    out_.put(']');
    return *this;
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
  template <auto format, typename Rows, typename Field>
  [[gnu::flatten]] static void write_cells(Sink& out, const Rows& rows, Field& field) {
    std::size_t commas = 0;
    for (const auto& row : rows) {
      const auto value = std::invoke(field, row);
      char* const at = out.reserve(1 + json::max_number_size);
      *at = ',';
      out.commit(format(at + commas, value));
      commas = 1;
    }
  }

  void key(std::string_view name) {
    out_.write(",\"");
    out_.write(name);
    out_.write("\":");
  }

  Sink& out_;
};

}  // namespace symbolicate::processed
