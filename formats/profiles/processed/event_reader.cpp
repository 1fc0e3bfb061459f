#include <algorithm>
#include <cmath>

#include "formats/profiles/gecko/markers.h"
#include "formats/profiles/processed/column_reader.h"
#include "formats/profiles/processed/metric_columns.h"
#include "formats/profiles/processed/table_reader.h"

namespace symbolicate::processed {
namespace {

void read_samples(json::Value source, std::size_t stack_count, std::size_t label_sets,
                  Samples& samples) {
  const TableReader table(source, "samples", "stack");
  samples.stack = table.rows<StackIndex>("stack", stack_count);
  samples.time = table.times();
  read_metric_columns(table, label_sets, samples);
  samples.delay_is_responsiveness = !table.has("eventDelay") && table.has("responsiveness");
  samples.event_delay =
      table.optional_numbers(samples.delay_is_responsiveness ? "responsiveness" : "eventDelay");
  samples.cpu_delta = table.optional_numbers("threadCPUDelta");
  samples.argument_values = table.optional_numbers("argumentValues");
}

std::vector<Allocation> read_allocations(json::Value source, std::string_view name,
                                         std::size_t stack_count) {
  const TableReader table(source, name, "stack");
  const auto stacks = table.rows<StackIndex>("stack", stack_count);
  const auto times = table.times();
  const auto bytes = table.numbers(table.has("weight") ? "weight" : "duration");
  std::vector<Allocation> rows;
  rows.reserve(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    rows.push_back({std::isnan(times[row]) ? 0 : times[row],
                    std::isnan(bytes[row]) ? 0 : bytes[row], stacks[row]});
  }
  for (const auto& [column, field] : {std::pair{"className", &Allocation::class_name},
                                      {"typeName", &Allocation::type_name},
                                      {"coarseType", &Allocation::coarse_type},
                                      {"inNursery", &Allocation::in_nursery},
                                      {"memoryAddress", &Allocation::memory_address},
                                      {"threadId", &Allocation::thread_id}}) {
    for (Index row = 0; const std::string_view text : table.texts(column)) {
      rows[row++].*field = text;
    }
  }
  return rows;
}

class MarkerReader {
 public:
  MarkerReader(json::Value source, std::size_t stack_count, const Surroundings& around,
               Thread& thread)
      : table_(source, "markers", "name"),
        stack_count_(stack_count),
        around_(around),
        strings_(around.shared_strings != nullptr ? *around.shared_strings : thread.marker_strings),
        thread_(thread) {}

  void read() {
    const auto names = table_.required("name", strings_.size());
    const auto categories = table_.indices("category");
    const bool has_phases = table_.has("phase");
    const auto phases = table_.indices("phase", 4);
    const auto starts = table_.numbers(has_phases ? "startTime" : "time");
    const auto ends = table_.numbers("endTime");
    const CategoryIndex usual_category = default_category(around_.meta);
    json::Cursor payloads = table_["data"].cursor();
    bool has_payload = payloads.consume('[') && payloads.peek() != ']';
    thread_.markers.reserve(table_.size());
    for (row_ = 0; row_ < table_.size(); ++row_) {
      has_payload ? payload_.read(payloads) : payload_.clear();
      has_payload = has_payload && payloads.consume(',');
      Marker marker{.name = own_string(names[row_]),
                    .category = categories[row_] < around_.meta.categories.size()
                                    ? CategoryIndex(categories[row_])
                                    : usual_category,
                    .cause = take_cause()};
      if (has_phases) {
        marker.phase = static_cast<MarkerPhase>(phases[row_] == no_index ? 0 : phases[row_]);
        add(marker, starts[row_], ends[row_]);
      } else {
        add_unphased(marker, starts[row_]);
      }
    }
  }

 private:
  MarkerStringIndex own_string(Index string) {
    const MarkerStringIndex source(string);
    return around_.shared_strings == nullptr ? source
                                             : thread_.marker_strings.intern(strings_[source]);
  }

  StackIndex checked_stack(json::Value cell) const {
    const auto stack = cell.unsigned_integer();
    if (stack && *stack >= stack_count_) {
      table_.fail("data", row_, "refers to a stack that is not there");
    }
    return StackIndex(stack.value_or(no_index));
  }

  CauseIndex take_cause() {
    const json::Value cause = payload_["cause"];
    const StackIndex stack = cause.is_object() ? checked_stack(cause["stack"]) : StackIndex();
    if (!stack) {
      return {};
    }
    const CauseIndex index =
        thread_.causes.add({stack, cause["time"].number().value_or(no_value), cause["tid"].raw()});
    payload_.erase("cause");
    return index;
  }

  /// A time that the phase does not use may hold any number.
  void add(Marker marker, double start, double end) {
    const bool has_end = marker.phase == MarkerPhase::interval || marker.phase == MarkerPhase::end;
    marker.start = marker.phase == MarkerPhase::end ? no_value : std::isnan(start) ? 0 : start;
    marker.end = !has_end ? no_value : std::isnan(end) ? 0 : end;
    if (around_.shared_strings != nullptr) {
      move_strings();
    }
    marker.data = payload_.text(thread_.payloads);
    thread_.markers.push_back(marker);
  }

  /// Fields that are indices of shared strings become indices of the thread's own.
  void move_strings() {
    const auto fields = around_.string_fields.find(payload_["type"].raw());
    if (fields == around_.string_fields.end()) {
      return;
    }
    for (const std::string& key : fields->second) {
      if (const auto index = payload_[key].unsigned_integer()) {
        if (*index >= strings_.size()) {
          table_.fail("data", row_, "refers to a string that is not there");
        }
        payload_.set(key, std::to_string(own_string(static_cast<Index>(*index)).row()));
      }
    }
  }

  /// Before version 30, markers are as in the raw format of their day.
  void add_unphased(Marker marker, double time) {
    const auto start = payload_["startTime"].number();
    const auto end = payload_["endTime"].number();
    if (start && end && payload_["timings"]["phase_times"]) {  // Its units are converted already.
      marker.phase = MarkerPhase::interval;
      add(marker, *start, *end);
      return;
    }
    const auto read_cause = [&](const gecko::Backtrace& backtrace) {
      const auto rows = backtrace.rows.elements();
      const auto cells = rows.empty() ? rows : rows[0].elements();
      const auto cell = [&](std::string_view column) {
        const auto at = backtrace.samples["schema"][column].unsigned_integer().value_or(no_index);
        return at < cells.size() ? cells[at] : json::Value();
      };
      return MarkerCause{checked_stack(cell("stack")), cell("time").number().value_or(no_value)};
    };
    const unsigned raw_version = around_.version < 11 ? 9 : 19;
    gecko::MarkerConverter{thread_, raw_version, 0, around_.doc_shells, read_cause}.add_unphased(
        marker, time, payload_);
  }

  const TableReader table_;
  std::size_t stack_count_;
  const Surroundings& around_;
  const SourceStrings& strings_;
  Thread& thread_;
  gecko::Payload payload_;
  Index row_ = 0;
};

}  // namespace

void read_events(json::Value source, std::size_t stack_count, const Surroundings& around,
                 Thread& thread) {
  read_samples(source, stack_count, around.label_sets, thread.samples);
  thread.js_allocations = read_allocations(source, "jsAllocations", stack_count);
  thread.native_allocations = read_allocations(source, "nativeAllocations", stack_count);
  MarkerReader(source, stack_count, around, thread).read();
}

}  // namespace symbolicate::processed
