#include "symbolicator/transforms/thread_copier.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json/document.h"

namespace symbolicate {
namespace {

/// The time that each marker is about. The two halves of one event share theirs, so that a cut
/// keeps both or neither, and a screenshot lasts until the next one.
std::vector<Span> marker_spans(const Thread& thread) {
  std::vector<Span> spans;
  std::map<MarkerStringIndex, std::vector<std::size_t>> open;
  std::map<std::string_view, std::size_t> requests;
  std::map<std::string_view, std::size_t> screenshots;
  const auto join_last_with = [&](std::size_t first) {
    spans[first] = spans.back() = {spans[first].start, spans.back().end};
  };
  for (const Marker& marker : thread.markers) {
    const std::size_t row = spans.size();
    const std::string_view name = thread.marker_strings[marker.name];
    const json::Value payload(marker.data);
    if (marker.phase == MarkerPhase::start) {
      spans.push_back({marker.start, forever});
      open[marker.name].push_back(row);
    } else if (marker.phase == MarkerPhase::end) {
      spans.push_back({-forever, marker.end});
      if (auto& starts = open[marker.name]; !starts.empty()) {
        join_last_with(starts.back());
        starts.pop_back();
      }
    } else if (name == "CompositorScreenshot") {
      spans.push_back({marker.start, forever});
      const auto [last, is_first] = screenshots.try_emplace(payload["windowID"].raw(), row);
      if (!is_first) {
        spans[std::exchange(last->second, row)].end = marker.start;
      }
    } else {
      spans.push_back({marker.start, std::fmax(marker.start, marker.end)});
      if (name.starts_with("Load ") && payload["type"].text() == "Network") {
        if (payload["status"].text() == "STATUS_START") {
          requests[payload["id"].raw()] = row;
        } else if (const auto start = requests.extract(payload["id"].raw())) {
          join_last_with(start.mapped());
        }
      }
    }
  }
  return spans;
}

/// Adds to a column that stays empty until a source has it.
template <typename Cell>
void append_optional(std::vector<Cell>& column, std::size_t row, bool source_has_it, Cell value,
                     Cell absent) {
  if (source_has_it || !column.empty()) {
    column.resize(row, absent);
    column.push_back(value);
  }
}

}  // namespace

class ThreadCopier::OneThread {
 public:
  OneThread(ThreadCopier& copier, const Thread& from, Thread& to, StackCopier& stacks)
      : copier_(copier),
        from_(from),
        to_(to),
        copy_stack_(stacks),
        starts_thread_(to.samples.size() == 0) {
    for (const MetricColumn& column : from.samples.metrics) {
      const MetricIndex metric = copier.renumbering_(column.metric);
      const bool starts_it = to.samples.size() == 0 && to.samples.find(metric) == nullptr;
      MetricColumn& copy = to.samples.column(metric);
      copy.usual = starts_it ? column.usual : copy.usual;
      sources_.resize(to.samples.metrics.size());
      sources_[static_cast<std::size_t>(&copy - to.samples.metrics.data())] = &column;
    }
    sources_.resize(to.samples.metrics.size());
  }

  void samples(const TimeSet& times) {
    const Samples& from = from_.samples;
    const auto row_at = [&](double time) {
      return static_cast<std::size_t>(std::ranges::lower_bound(from.time, time) -
                                      from.time.begin());
    };

    for (const Span span : times.spans()) {
      for (std::size_t row = row_at(span.start), end = row_at(span.end); row < end; ++row) {
        sample(row);
      }
    }
  }

  void markers(const std::vector<Index>& rows) {
    for (const Index row : rows) {
      to_.markers.push_back(marker(from_.markers[row]));
    }
  }

  void allocations(std::vector<Allocation> Thread::* table, const std::vector<Index>& rows) {
    for (const Index index : rows) {
      Allocation row = (from_.*table)[index];
      row.time += copier_.time_shift_;
      row.stack = copy_stack_(row.stack);
      for (auto* text : {&row.class_name, &row.type_name, &row.coarse_type, &row.in_nursery,
                         &row.memory_address, &row.thread_id}) {
        *text = keep(*text);
      }
      (to_.*table).push_back(row);
    }
  }

 private:
  void sample(std::size_t row) {
    const Samples& from = from_.samples;
    Samples& to = to_.samples;
    const std::size_t added =
        to.add(copy_stack_(from.stack[row]), from.time[row] + copier_.time_shift_);
    for (std::size_t column = 0; column < sources_.size(); ++column) {
      to.metrics[column].set(added, sources_[column] == nullptr ? 0 : (*sources_[column])[row]);
    }
    const auto copy = [&](std::vector<double> Samples::* column, bool is_valid) {
      const bool has_it = !(from.*column).empty();
      append_optional(to.*column, added, has_it,
                      has_it && is_valid ? (from.*column)[row] : no_value, no_value);
    };
    copy(&Samples::event_delay, true);
    copy(&Samples::argument_values, starts_thread_);  // They point into its own `extra`.
    copy(&Samples::cpu_delta, true);
    const bool has_labels = !from.labels.empty();
    append_optional(to.labels, added, has_labels,
                    has_labels ? copier_.renumbering_(from.labels[row]) : LabelSetIndex(), {});
  }

  Marker marker(Marker row) {
    row.start += copier_.time_shift_;
    row.end += copier_.time_shift_;
    row.name = string(row.name);
    row.category = copier_.renumbering_(row.category);
    if (!row.data.empty()) {
      row.data =
          keep(copier_.payloads_.move(row.data, from_.marker_strings,
                                      [this](MarkerStringIndex own) { return string(own).row(); }));
    }
    if (row.cause) {
      const MarkerCause& cause = from_.causes[row.cause];
      row.cause = to_.causes.add(
          {copy_stack_(cause.stack), cause.time + copier_.time_shift_, keep(cause.tid)});
    }
    return row;
  }

  MarkerStringIndex string(MarkerStringIndex own) {
    return to_.marker_strings.intern(from_.marker_strings[own]);
  }

  std::string_view keep(std::string_view text) {
    return text.empty() ? std::string_view{} : to_.payloads.keep(text);
  }

  ThreadCopier& copier_;
  const Thread& from_;
  Thread& to_;
  StackCopier& copy_stack_;
  bool starts_thread_;
  std::vector<const MetricColumn*> sources_;  ///< For each of the copy's metrics; null if none.
};

ThreadCopier::ThreadCopier(const Profile& from, CopyTarget& to, const gecko::MarkerChanges& changes)
    : from_(from),
      time_shift_(changes.time_shift),
      renumbering_(from, to, changes.windows),
      payloads_(from.meta, changes) {}

void ThreadCopier::copy(const Thread& from, const TimeSet& times, Thread& to,
                        StackTableBuilder& stacks) {
  copy(from, times, events_within(from, std::span(&times, 1)).front(), to, stacks);
}

void ThreadCopier::copy(const Thread& from, const TimeSet& times, const EventRows& events,
                        Thread& to, StackTableBuilder& stacks) {
  const auto copier = stack_copiers_.try_emplace(from.stack_table, from_.stacks_of(from), stacks,
                                                 StackCopier::Stacks::intern, &renumbering_);
  OneThread copy(*this, from, to, copier.first->second);
  copy.samples(times);
  copy.markers(events.markers);
  copy.allocations(&Thread::js_allocations, events.js_allocations);
  copy.allocations(&Thread::native_allocations, events.native_allocations);
}

std::vector<EventRows> events_within(const Thread& thread, std::span<const TimeSet> sets) {
  std::vector<EventRows> events(sets.size());
  const auto add = [&](std::vector<Index> EventRows::* rows, Index row, Span span) {
    for_each_overlapping(sets, span, [&](std::size_t set) { (events[set].*rows).push_back(row); });
  };
  const std::vector<Span> spans = marker_spans(thread);
  for (Index row = 0; row < spans.size(); ++row) {
    add(&EventRows::markers, row, spans[row]);
  }
  for (const auto& [rows, table] :
       {std::pair(&EventRows::js_allocations, &thread.js_allocations),
        std::pair(&EventRows::native_allocations, &thread.native_allocations)}) {
    for (Index row = 0; row < table->size(); ++row) {
      add(rows, row, {(*table)[row].time, (*table)[row].time});
    }
  }
  return events;
}

Thread empty_copy(const Thread& thread) {
  return {.name = thread.name,
          .tid = thread.tid,
          .process = thread.process,
          .is_main = thread.is_main,
          .register_time = thread.register_time,
          .unregister_time = thread.unregister_time,
          .extra = thread.extra,
          .samples = {.metrics = {},
                      .delay_is_responsiveness = thread.samples.delay_is_responsiveness,
                      .cpu_is_settled = thread.samples.cpu_is_settled}};
}

}  // namespace symbolicate
