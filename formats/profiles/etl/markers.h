#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "formats/profiles/etl/records.h"
#include "formats/profiles/etl/trace.h"
#include "formats/profiles/etl/trace_logging.h"

namespace symbolicate::etl {

/// Makes markers of TraceLogging events, Firefox's among them.
class MarkerMaker {
 public:
  explicit MarkerMaker(Trace& trace) : trace_(trace) {}

  /// Takes in a record that has a schema. Firefox gives its own times, as readings of the
  /// performance counter, so they count only if that is the trace's clock.
  void add(const Record& record, bool clock_is_counter);
  /// Adds the markers' schemas to the trace, and warns of what could not be read.
  void finish();

 private:
  /// The events of one schema and provider.
  struct Kind {
    EventSchema schema;
    std::string type{};  ///< Of their payloads.
    bool is_firefox = false;
    std::size_t described = 0;  ///< How many of its values `keys_of_types_` has seen.
  };

  Kind& kind_of(const Record& record);
  /// Removes the value with this key from `values_`, and returns its JSON; empty if there is none.
  std::string take(std::string_view key);
  void take_firefox_times(LoggedMarker& marker, bool clock_is_counter);
  std::string take_firefox_name(const std::string& event);
  std::string data_of(Kind& kind);

  Trace& trace_;
  StringTable kind_keys_;
  std::deque<Kind> kinds_;
  std::map<std::string, StringTable> keys_of_types_;
  std::vector<EventSchema::Value> values_;
  std::uint64_t unread_ = 0;
  bool has_other_clock_ = false;
};

}  // namespace symbolicate::etl
