#include "formats/profiles/gecko/backtrace.h"

namespace symbolicate::gecko {

std::string_view BacktraceReader::take(json::Cursor& cursor) {
  cursor.peek();
  const char* const start = cursor.position();
  if (last_.rows && cursor.consume(before_rows_)) {
    last_.rows = json::Value(cursor.skip());
    if (cursor.consume(after_rows_)) {
      return {start, cursor.position()};
    }
    cursor.move_to(start);
  }
  const json::Value whole(cursor.skip());
  const json::Value samples = whole["samples"];
  last_ = {samples, samples["data"], whole["tid"].raw()};
  if (last_.rows) {
    before_rows_ = {start, last_.rows.raw().begin()};
    after_rows_ = {last_.rows.raw().end(), cursor.position()};
  }
  return whole.raw();
}

}  // namespace symbolicate::gecko
