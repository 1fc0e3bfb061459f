#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/text_stream.h"
#include "base/string_table.h"
#include "symbolicate/report.h"

// The CSV that `xperf -i X.etl -o X.csv` writes. It is not RFC 4180: nothing is escaped, and
// function names and command lines hold bare commas.
namespace symbolicate::xperf {

/// The events that we use. `…_found` ones list what was there when tracing began or ended.
enum class Event : std::uint8_t {
  other,
  process_start,
  process_found,
  process_end,
  thread_start,
  thread_found,
  thread_end,
  thread_name,
  image_load,
  image_found,
  image_unload,
  pdb,
  sample,
  stack,
  interval,
  file_read,
  file_write,
  classic,
  network,
};

/// The columns that we use. They are found by name, since they differ between toolkit versions.
enum class Column : std::uint8_t {
  time,
  process,
  thread,
  parent,
  command_line,
  function,
  thread_name,
  base,
  end,
  stamp,
  file,
  counter,
  count,
  number,
  address,
  source,
  interval,
  size,
  guid,
  activity,
  bytes,
  bytes_sent,
  none,
};

/// Thrown by `Row` for a field that cannot be read. `Dump` skips that row with a warning.
struct BadField {
  Column column;
};

struct ProcessField {
  std::string_view name;
  std::uint32_t pid;  ///< Where xperf prints -1, the largest there is.
};

class Row {
 public:
  Event event = Event::other;
  std::string_view name{};  ///< Of its event.
  std::string_view line{};

  /// Without padding or quotes, and not yet decoded. Empty if the row has no such field.
  [[nodiscard]] std::string_view text(Column column) const {
    return fields_[static_cast<std::size_t>(column)];
  }
  /// Decimal, or hex after "0x".
  [[nodiscard]] std::uint64_t number(Column column) const;
  [[nodiscard]] ProcessField process() const;

 private:
  friend class Dump;
  std::array<std::string_view, static_cast<std::size_t>(Column::none) + 1> fields_{};
};

/// Whether a file that begins with `head` is a dump.
[[nodiscard]] bool is_dump(std::string_view head);

class Dump {
 public:
  /// `encoding` is empty for UTF-8. Throws UsageError if it is unknown.
  explicit Dump(std::string encoding);

  /// Calls `visit` for each row, and for each other line as a row of `Event::other`.
  /// Throws Error if the header never ends.
  void read(Stream& stream, const std::function<void(const Row&)>& visit);

  /// A field's text in UTF-8. No Windows code page uses a comma or a quote inside a character, so
  /// only the text that is kept needs this.
  [[nodiscard]] std::string decoded(std::string_view text) const;

  /// From the line below the header, once that has been read.
  double start_time = 0;  ///< In milliseconds since 1970; 0 if unknown.
  bool is_32_bit = false;
  /// Damaged lines, lost events and a cut.
  std::vector<Warning> warnings;

 private:
  enum class Shape : std::uint8_t { plain, process, function, rest };
  struct Field {
    Column column;
    Shape shape;
  };
  struct Layout {
    Event event = Event::other;
    std::vector<Field> fields{};
  };

  void add_layout(std::string_view line);
  const Layout* layout_of(std::string_view name);
  void read_summary(std::string_view line);
  /// False if fields are missing at its end.
  static bool split(const Layout& layout, std::string_view text, Row& row);

  std::string encoding_;
  StringTable names_;
  std::vector<Layout> layouts_;  ///< By name.
  Index last_name_ = no_index;
};

}  // namespace symbolicate::xperf
