#include "formats/profiles/chrome/trace_event.h"

#include "base/text.h"

namespace symbolicate::chrome {
namespace {

/// Some writers put times in quotes.
double take_time(json::Cursor& cursor) {
  return cursor.peek() == '"' ? parse_real(cursor.escaped_string()).value_or(no_value)
                              : cursor.number();
}

}  // namespace

TraceEvent take_event(json::Cursor& cursor) {
  TraceEvent event;
  cursor.object([&](std::string_view key) {
    if (key == "ts") {
      event.time = take_time(cursor);
    } else if (key == "dur") {
      event.duration = take_time(cursor);
    } else if (key == "ph") {
      const std::string_view phase = cursor.escaped_string();
      event.phase = phase.empty() ? '\0' : phase.front();
    } else if (key == "cat" && cursor.peek() == '"') {
      event.categories = cursor.escaped_string();
    } else if (key == "id2" && cursor.peek() == '{') {
      cursor.object([&](std::string_view scope) {
        event.id_is_global = scope == "global";
        event.id = cursor.skip();
      });
    } else if (const json::Value value(cursor.skip()); key == "name") {
      event.name = value;
    } else if (key == "pid") {
      event.pid = value;
    } else if (key == "tid") {
      event.tid = value;
    } else if (key == "args") {
      event.args = value;
    } else if (key == "id") {
      event.id = value.raw();
    }
  });
  return event;
}

}  // namespace symbolicate::chrome
