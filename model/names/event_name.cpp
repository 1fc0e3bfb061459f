#include "model/names/event_name.h"

#include "base/text.h"

namespace symbolicate {
namespace {

bool are_modifiers(std::string_view text) {
  return text.find_first_not_of("ukhpPGHSDIWebR") == std::string_view::npos;
}

}  // namespace

EventName::EventName(std::string_view spelling) : event(spelling) {
  const std::size_t open = spelling.find('/');
  const std::size_t close = spelling.rfind('/');
  if (open != close) {
    modifiers = spelling.substr(close + 1);
    std::string_view terms = spelling.substr(open + 1, close - open - 1);
    const std::string_view head = spelling.substr(0, open);
    if (const std::string_view first = take_until(terms, ',');
        !first.empty() && !contains(first, "=")) {
      pmu = head;
      event = first;
    } else {
      // Either settings follow an event's name, or numbers stand for it.
      const bool is_numbered = contains(spelling, "event=") || contains(spelling, "config=");
      event = is_numbered ? spelling.substr(0, close + 1) : head;
    }
  }
  // The colon of a tracepoint, as in "sched:sched_switch", is part of its name.
  if (const std::size_t colon = event.rfind(':');
      colon != std::string_view::npos && are_modifiers(event.substr(colon + 1))) {
    modifiers = event.substr(colon + 1);
    event = event.substr(0, colon);
  }
}

}  // namespace symbolicate
