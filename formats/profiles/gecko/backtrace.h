#pragma once

#include <string_view>

#include "base/json/document.h"

namespace symbolicate::gecko {

/// The `stack` of a marker's payload: a thread with one sample.
struct Backtrace {
  json::Value samples{};   ///< A list; or a table, of which only the schema counts.
  json::Value rows{};      ///< The data of that table.
  std::string_view tid{};  ///< JSON text, or empty.
};

/// A thread's backtraces usually differ only in their rows, so the text around those is compared
/// with the last one's and not parsed again.
class BacktraceReader {
 public:
  /// Takes the next value, and returns its text.
  std::string_view take(json::Cursor& cursor);
  /// Without samples, if that value was no backtrace.
  [[nodiscard]] const Backtrace& last() const { return last_; }

 private:
  Backtrace last_;
  std::string_view before_rows_;
  std::string_view after_rows_;
};

}  // namespace symbolicate::gecko
