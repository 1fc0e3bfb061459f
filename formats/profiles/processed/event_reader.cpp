#include <algorithm>
#include <cmath>

#include "formats/profiles/gecko/markers.h"
#include "formats/profiles/processed/column_reader.h"
#include "formats/profiles/processed/table_reader.h"

namespace symbolicate::processed {
namespace {

void read_samples(json::Value source, std::size_t stack_count, Samples& samples) {
  const TableReader table(source, "samples", "stack");
  samples.stack = table.indices("stack", stack_count);
  samples.time = table.times();
  samples.weight = table.optional_numbers(table.has("duration") ? "duration" : "weight");
  if (const auto gap = std::ranges::find_if(samples.weight, [](double w) { return std::isnan(w); });
      gap != samples.weight.end()) {
    table.fail("weight", static_cast<std::size_t>(gap - samples.weight.begin()), "is missing");
  }
  const std::string type = table["weightType"].text();
  samples.weight_type = type == "bytes"        ? WeightType::bytes
                        : type == "tracing-ms" ? WeightType::milliseconds
                                               : WeightType::samples;
  samples.delay_is_responsiveness = !table.has("eventDelay") && table.has("responsiveness");
  samples.event_delay =
      table.optional_numbers(samples.delay_is_responsiveness ? "responsiveness" : "eventDelay");
  samples.cpu_delta = table.optional_numbers("threadCPUDelta");
}

std::vector<Allocation> read_allocations(json::Value source, std::string_view name,
                                         std::size_t stack_count) {
  const TableReader table(source, name, "stack");
  const auto stacks = table.indices("stack", stack_count);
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
               const StringMap& strings, Thread& thread)
      : table_(source, "markers", "name"),
        stack_count_(stack_count),
        around_(around),
        strings_(strings),
        thread_(thread) {}

  void read() {
    const auto names = table_.required("name", strings_.from.size());
    const auto categories = table_.indices("category");
    const bool has_phases = table_.has("phase");
    const auto phases = table_.indices("phase", 4);
    const auto starts = table_.numbers(has_phases ? "startTime" : "time");
    const auto ends = table_.numbers("endTime");
    const Index usual_category = default_category(around_.meta);
    json::Cursor payloads = table_["data"].cursor();
    bool has_payload = payloads.consume('[') && payloads.peek() != ']';
    thread_.markers.reserve(table_.size());
    for (row_ = 0; row_ < table_.size(); ++row_) {
      has_payload ? payload_.read(payloads) : payload_.clear();
      has_payload = has_payload && payloads.consume(',');
      Marker marker{.name = strings_(names[row_]),
                    .category = categories[row_] < around_.meta.categories.size() ? categories[row_]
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
  Index checked_stack(json::Value cell) const {
    const auto stack = cell.unsigned_integer();
    if (stack && *stack >= stack_count_) {
      table_.fail("data", row_, "refers to a stack that is not there");
    }
    return stack ? static_cast<Index>(*stack) : no_index;
  }

  Index take_cause() {
    const json::Value cause = payload_["cause"];
    const Index stack = cause.is_object() ? checked_stack(cause["stack"]) : no_index;
    if (stack == no_index) {
      return no_index;
    }
    thread_.causes.push_back(
        {stack, cause["time"].number().value_or(no_value), cause["tid"].raw()});
    payload_.erase("cause");
    return static_cast<Index>(thread_.causes.size() - 1);
  }

  /// A time that the phase does not use may hold any number.
  void add(Marker marker, double start, double end) {
    const bool has_end = marker.phase == MarkerPhase::interval || marker.phase == MarkerPhase::end;
    marker.start = marker.phase == MarkerPhase::end ? no_value : std::isnan(start) ? 0 : start;
    marker.end = !has_end ? no_value : std::isnan(end) ? 0 : end;
    if (around_.shared != nullptr) {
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
        if (*index >= strings_.from.size()) {
          table_.fail("data", row_, "refers to a string that is not there");
        }
        payload_.set(key, std::to_string(strings_(static_cast<Index>(*index))));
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
  const StringMap& strings_;
  Thread& thread_;
  gecko::Payload payload_;
  Index row_ = 0;
};

}  // namespace

void read_events(json::Value source, std::size_t stack_count, const Surroundings& around,
                 const StringMap& strings, Thread& thread) {
  read_samples(source, stack_count, thread.samples);
  thread.js_allocations = read_allocations(source, "jsAllocations", stack_count);
  thread.native_allocations = read_allocations(source, "nativeAllocations", stack_count);
  MarkerReader(source, stack_count, around, strings, thread).read();
}

}  // namespace symbolicate::processed
