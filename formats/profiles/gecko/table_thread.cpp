#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/gecko/markers.h"
#include "formats/profiles/gecko/table.h"
#include "formats/profiles/gecko/thread_reader.h"

namespace symbolicate::gecko {
namespace {

[[noreturn, gnu::noinline]] void fail_index(std::string_view what, Index index, std::size_t size) {
  throw Error(index == no_index
                  ? fmt::format("a row has no {}", what)
                  : fmt::format("{} {} is out of range: there are {}", what, index, size));
}

Index checked(std::string_view what, Index index, std::size_t size) {
  if (index >= size) {
    fail_index(what, index, size);
  }
  return index;
}

/// Sets the last cell of a column that exists only once it has a value.
void push_optional(std::vector<double>& column, const Samples& samples, double value) {
  if (column.empty()) {
    if (std::isnan(value)) {
      return;
    }
    column.reserve(samples.stack.capacity());
    column.resize(samples.size() - 1, no_value);
  }
  column.push_back(value);
}

/// One row of Gecko's can be both a leaf and a caller, whose addresses differ by the nudge. So a
/// row of ours is made for each role in which it is used.
template <typename RowIndex>
using RowsByRole = std::array<RowIndex, 2>;

class TableThreadReader {
 public:
  TableThreadReader(json::Value source, const ThreadContext& context)
      : source_(source), context_(context) {}

  LoneThread read() && {
    with_context("stringTable", [&] { read_strings(); });
    with_context("frameTable", [&] { read_frames(); });
    with_context("stackTable", [&] { read_stacks(); });
    with_context("samples", [&] { read_samples(); });
    with_context("markers", [&] { read_markers(); });
    return {std::move(thread_), std::move(table_), std::move(functions_)};
  }

 private:
  struct RawFrame {
    MarkerStringIndex location{};
    Index location_cell = no_index;
    bool relevant_for_js = false;
    std::uint64_t inner_window_id = 0;
    Index implementation = no_index;
    Index line = no_index;
    Index column = no_index;
    Index category = no_index;
    Index subcategory = no_index;
    RowsByRole<FrameIndex> made{};
  };
  struct RawStack {
    Index prefix = no_index;
    Index frame = no_index;
    RowsByRole<StackIndex> made{};
  };

  void read_strings() {
    const json::Value strings = source_["stringTable"];
    if (!strings.is_array()) {
      throw Error("missing");
    }
    thread_.marker_strings.reserve(count_about(strings.raw(), '"') / 2);
    std::string storage;
    json::Cursor cursor = strings.cursor();
    cursor.array(
        [&] { thread_.marker_strings.append(cursor.null() ? "" : cursor.string(storage)); });
    string_count_ = thread_.marker_strings.size();
    are_strings_cut_ = strings.is_cut();
  }

  MarkerStringIndex string(Index index) {
    return are_strings_cut_ && index >= string_count_
               ? thread_.marker_strings.intern(lost_string)
               : MarkerStringIndex(checked("string", index, string_count_));
  }

  void read_frames() {
    const Table table(source_["frameTable"],
                      {"location", "implementation", "line", "column", "category", "subcategory",
                       "relevantForJS", "innerWindowID"});
    RawFrame frame;
    const std::array indices{&frame.location_cell, &frame.implementation, &frame.line,
                             &frame.column,        &frame.category,       &frame.subcategory};
    frames_.reserve(table.most_rows());
    table.read(
        [&](std::size_t column, json::Cursor& cursor) {
          if (column < indices.size()) {
            *indices[column] = cursor.index();
          } else if (column == indices.size()) {
            frame.relevant_for_js = cursor.skip() == "true";
          } else {
            frame.inner_window_id = json::Value(cursor.skip()).unsigned_integer().value_or(0);
          }
        },
        [&] {
          frame.location = string(frame.location_cell);
          frames_.push_back(frame);
          frame = {};
        });
    table_.frames.reserve(frames_.size() + frames_.size() / 4);
  }

  void read_stacks() {
    const Table table(source_["stackTable"], {"prefix", "frame"});
    RawStack row;
    stacks_.reserve(table.most_rows());
    table.read(
        [&](std::size_t column, json::Cursor& cursor) {
          (column == 0 ? row.prefix : row.frame) = cursor.index();
        },
        [&] {
          if (row.prefix != no_index && row.prefix >= stacks_.size()) {
            throw Error(fmt::format("row {} has the prefix {}, which is not an earlier row",
                                    stacks_.size(), row.prefix));
          }
          checked("frame", row.frame, frames_.size());
          stacks_.push_back(row);
          row = {};
        });
    table_.stacks.reserve(stacks_.size() + stacks_.size() / 4);
  }

  FrameIndex frame(Index index, Role role) {
    const FrameIndex made = frames_[index].made[static_cast<std::size_t>(role)];
    return made ? made : add_frame(frames_[index], role);
  }

  [[gnu::noinline]] FrameIndex add_frame(RawFrame& raw, Role role) {
    std::string_view location = thread_.marker_strings[raw.location];
    // Before there was a column for it, a prefix said that a label is relevant for JavaScript.
    const bool is_entry = context_.version < 14 && consume_prefix(location, "AutoEntryScript ");
    FrameRow row = context_.locations.frame(location, role, functions_);
    row.relevant_for_js = raw.relevant_for_js || is_entry;
    row.inner_window_id = raw.inner_window_id;
    if (raw.implementation < string_count_) {
      row.implementation =
          functions_.names.intern(thread_.marker_strings[MarkerStringIndex(raw.implementation)]);
    }
    row.line = raw.line == no_index ? row.line : raw.line;
    row.column = raw.column == no_index ? 0 : raw.column;
    const auto& categories = context_.meta.categories;
    const CategoryIndex category = context_.has_category_list || raw.category == no_index
                                       ? CategoryIndex(raw.category)
                                       : category_of_flags(raw.category);
    if (categories.has(category)) {
      row.category = category;
      row.subcategory =
          raw.subcategory < categories[category].subcategories.size() ? raw.subcategory : 0;
    }
    const FrameIndex made = table_.frames.add(row);
    if (!row.address) {
      raw.made.fill(made);
    }
    return raw.made[static_cast<std::size_t>(role)] = made;
  }

  StackIndex add_stack(RawStack& raw, Role role) {
    const StackIndex prefix = raw.prefix == no_index ? StackIndex() : as_caller(raw.prefix);
    const StackIndex made = table_.stacks.add({prefix, frame(raw.frame, role)});
    if (const auto& frames = frames_[raw.frame].made; frames[0] == frames[1]) {
      raw.made.fill(made);
    }
    return raw.made[static_cast<std::size_t>(role)] = made;
  }

  [[nodiscard]] StackIndex as_caller(Index row) const {
    return stacks_[row].made[static_cast<std::size_t>(Role::caller)];
  }

  StackIndex stack(Index index, Role role) {
    if (index == no_index) {
      return {};
    }
    RawStack& raw = stacks_[checked("stack", index, stacks_.size())];
    if (const auto made = raw.made[static_cast<std::size_t>(role)]) {
      return made;
    }
    for (Index row = raw.prefix; row != no_index && !as_caller(row); row = stacks_[row].prefix) {
      unmade_callers_.push_back(row);
    }
    for (; !unmade_callers_.empty(); unmade_callers_.pop_back()) {
      add_stack(stacks_[unmade_callers_.back()], Role::caller);
    }
    return add_stack(raw, role);
  }

  void read_samples() {
    enum Column : std::uint8_t {
      time,
      event_delay,
      responsiveness,
      cpu_delta,
      arguments,
      stack_column
    };
    const Table table(source_["samples"], {"time", "eventDelay", "responsiveness", "threadCPUDelta",
                                           "argumentValues", "stack"});
    if (!table.data().is_array() || !table.has(stack_column)) {
      throw Error("missing, or without a stack column");
    }
    Samples& samples = thread_.samples;
    samples.delay_is_responsiveness = !table.has(event_delay) && table.has(responsiveness);
    const Column delay = samples.delay_is_responsiveness ? responsiveness : event_delay;
    samples.stack.reserve(table.most_rows());
    samples.time.reserve(samples.stack.capacity());
    Index raw_stack = no_index;
    std::array<double, stack_column> cells{};
    cells.fill(no_value);
    table.read(
        [&](std::size_t column, json::Cursor& cursor) {
          if (column == stack_column) {
            raw_stack = cursor.index();
          } else {
            cells[column] = cursor.number();
          }
        },
        [&] {
          samples.stack.push_back(stack(raw_stack, Role::leaf));
          samples.time.push_back(cells[time] + context_.shift);
          push_optional(samples.event_delay, samples, cells[delay]);
          push_optional(samples.cpu_delta, samples, cells[cpu_delta]);
          push_optional(samples.argument_values, samples, cells[arguments]);
          raw_stack = no_index;
          cells.fill(no_value);
        });
  }

  MarkerCause read_cause(const Backtrace& backtrace) {
    if (backtrace.samples.raw().data() != cause_source_) {
      cause_source_ = backtrace.samples.raw().data();
      cause_table_ = Table(backtrace.samples, {"stack", "time"});
    }
    MarkerCause cause;
    cause_table_.set_data(backtrace.rows);
    cause_table_.read(
        [&](std::size_t column, json::Cursor& cursor) {
          if (column == 0) {
            cause.stack = stack(cursor.index(), Role::caller);
          } else {
            cause.time = cursor.number();
          }
        },
        [] {});
    return cause;
  }

  void read_markers() {
    enum Column : std::uint8_t { name, start, end, phase, category, data, time };
    const json::Value source = source_["markers"];
    const Table table(source.is_cut() ? json::Value() : source,
                      {"name", "startTime", "endTime", "phase", "category", "data", "time"});
    const MarkerConverter converter{
        thread_, context_.version, context_.shift, context_.doc_shells,
        [this](const Backtrace& backtrace) { return read_cause(backtrace); }};
    const bool has_phases = table.has(phase);
    const Marker blank{.category = default_category(context_.meta)};
    Marker marker = blank;
    Index name_cell = no_index;
    Payload payload;
    thread_.markers.reserve(table.most_rows());
    table.read(
        [&](std::size_t column, json::Cursor& cursor) {
          if (column == name) {
            name_cell = cursor.index();
          } else if (column == phase) {
            marker.phase = static_cast<MarkerPhase>(checked("phase", cursor.index(), 4));
          } else if (column == category) {
            const CategoryIndex index(cursor.index());
            marker.category = context_.meta.categories.has(index) ? index : blank.category;
          } else if (column == data) {
            payload.read(cursor);
          } else {
            (column == end ? marker.end : marker.start) = cursor.number();
          }
        },
        [&] {
          marker.name = string(std::exchange(name_cell, no_index));
          if (has_phases) {
            converter.add(marker, payload);
          } else {
            converter.add_unphased(marker, marker.start, payload);
          }
          marker = blank;
          payload.clear();
        });
    if (are_strings_cut_) {  // A payload's string index would now name some other string.
      for (Marker& cut : thread_.markers) {
        cut.data = {};
      }
    }
  }

  json::Value source_;
  const ThreadContext& context_;
  Thread thread_;
  StackTable table_;
  FunctionTable functions_;
  Index string_count_ = 0;
  bool are_strings_cut_ = false;
  std::vector<RawFrame> frames_;
  std::vector<RawStack> stacks_;
  std::vector<Index> unmade_callers_;
  Table cause_table_{{}, {}};
  const char* cause_source_ = nullptr;  ///< The text whose schema `cause_table_` has.
};

}  // namespace

LoneThread read_table_thread(json::Value thread, const ThreadContext& context) {
  return TableThreadReader(thread, context).read();
}

}  // namespace symbolicate::gecko
