#include "symbolicator/transforms/cut.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "symbolicator/transforms/thread_copier.h"

namespace symbolicate {
namespace {

/// The pages that frames and markers refer to, and those that embed them.
std::vector<Page> pages_used(const Profile& part, const std::vector<Page>& pages,
                             const std::multimap<std::uint64_t, std::size_t>& rows_by_window) {
  std::set<std::uint64_t> used;
  std::set<std::size_t> rows;
  const auto use = [&](std::uint64_t window) {
    while (window != 0 && used.insert(window).second) {
      for (auto [row, end] = rows_by_window.equal_range(window); row != end; ++row) {
        rows.insert(row->second);
        window = pages[row->second].embedder_inner_window_id;
      }
    }
  };
  for (const StackTable& table : part.stack_tables) {
    for (const FrameRow& frame : table.frames) {
      use(frame.inner_window_id);
    }
  }
  for (const Thread& thread : part.threads) {
    for (const Marker& marker : thread.markers) {
      use(gecko::window_of(marker.data));
    }
  }
  std::vector<Page> kept;
  kept.reserve(rows.size());
  for (const std::size_t row : rows) {
    kept.push_back(pages[row]);
  }
  return kept;
}

/// Sets the range to show, and records the time cut out of it as pauses, so that it is never
/// taken for lost samples.
void set_range(Profile& part, const TimeSet& whole, const TimeSet& times) {
  const TimeSet shown = whole.intersection(times);
  part.meta.profiling_start = shown.empty() ? no_value : shown.hull().start;
  part.meta.profiling_end = shown.empty() ? no_value : shown.hull().end;
  for (Process& process : part.processes) {
    std::erase_if(process.overhead.rows,
                  [&](const Overhead::Row& row) { return !times.contains(row.time); });
    if (!shown.empty()) {  // What was lost before the part, or after it, does not spoil it.
      process.profiling_start = std::max(process.profiling_start, shown.hull().start);
      process.earliest_content = std::min(process.earliest_content, shown.hull().end);
    }
    for (std::size_t next = 1; next < shown.spans().size(); ++next) {
      process.paused.push_back(
          {shown.spans()[next - 1].end, shown.spans()[next].start, "profiler-paused"});
    }
  }
}

/// The first sample after a cut tells of CPU time that was not asked for. The parts of a split
/// keep theirs, so that they add up to the whole.
void forget_cpu_before(const TimeSet& kept, const Samples& whole, Samples& part) {
  const auto row_at = [](const Samples& samples, double time) {
    return static_cast<std::size_t>(std::ranges::lower_bound(samples.time, time) -
                                    samples.time.begin());
  };
  for (const Span span : kept.spans()) {
    const std::size_t row = row_at(part, span.start);
    const std::size_t source = row_at(whole, span.start);
    if (row < part.cpu_delta.size() && source > 0 && !kept.contains(whole.time[source - 1])) {
      part.cpu_delta[row] = no_value;
    }
  }
}

/// Finds in one pass what belongs to each of some cuts, and then makes them one by one.
class Cutter {
 public:
  /// The times to keep in each cut, as `for_each_overlapping` needs them.
  using Cuts = IndexedVector<ProcessIndex, std::vector<TimeSet>>;

  Cutter(const Profile& profile, Cuts cuts)
      : profile_(profile), cuts_(std::move(cuts)), shown_(shown_range(profile)) {
    for (const Thread& thread : profile.threads) {
      events_.push_back(events_within(thread, cuts_[thread.process]));
    }
    for (const Counter& counter : profile.counters) {
      counters_.push_back(cut_counter(counter, cuts_[counter.process]));
    }
    for (std::size_t row = 0; row < profile.pages.size(); ++row) {
      page_rows_.emplace(profile.pages[row].inner_window_id, row);
    }
  }

  /// Once for each cut.
  Profile make(std::size_t cut, const TimeSet& times,
               IndexedVector<ProcessIndex, Process> processes) {
    Profile part{.meta = profile_.meta,
                 .metrics = profile_.metrics,
                 .default_metric = profile_.default_metric,
                 .processes = std::move(processes),
                 .gathering_log = profile_.gathering_log,
                 .profiling_log = profile_.profiling_log,
                 .warnings = profile_.warnings};
    CopyTarget target(part);
    ThreadCopier copier(profile_, target);
    IndexedVector<StackTableIndex, StackTableBuilder> tables(profile_.stack_tables.size());
    for (const ThreadIndex index : profile_.threads.indices()) {
      const Thread& thread = profile_.threads[index];
      Thread& copy = part.threads.emplace_back(empty_copy(thread));
      copy.stack_table = thread.stack_table;
      copier.copy(thread, cuts_[thread.process][cut], events_[index][cut], copy,
                  tables[thread.stack_table]);
      sort_by_time(copy);
    }
    for (StackTableBuilder& builder : tables) {
      part.stack_tables.add(std::move(builder.table));
    }
    for (std::vector<Counter>& counter : counters_) {
      if (!counter[cut].time.empty()) {
        part.counters.push_back(std::move(counter[cut]));
      }
    }
    part.pages = pages_used(part, profile_.pages, page_rows_);
    set_range(part, shown_, times);
    return part;
  }

 private:
  static std::vector<Counter> cut_counter(const Counter& counter, std::span<const TimeSet> cuts) {
    std::vector<Counter> kept(cuts.size(), {.name = counter.name,
                                            .category = counter.category,
                                            .description = counter.description,
                                            .process = counter.process,
                                            .color = counter.color,
                                            .display = counter.display});
    for (std::size_t row = 0; row < counter.time.size(); ++row) {
      for_each_overlapping(cuts, {counter.time[row], counter.time[row]}, [&](std::size_t cut) {
        kept[cut].time.push_back(counter.time[row]);
        kept[cut].count.push_back(counter.count[row]);
        if (!counter.number.empty()) {
          kept[cut].number.push_back(counter.number[row]);
        }
      });
    }
    return kept;
  }

  const Profile& profile_;
  Cuts cuts_;
  TimeSet shown_;
  IndexedVector<ThreadIndex, std::vector<EventRows>> events_;
  std::vector<std::vector<Counter>> counters_;
  std::multimap<std::uint64_t, std::size_t> page_rows_;
};

}  // namespace

Profile cut(const Profile& profile, const TimeSet& times, Pauses pauses) {
  Cutter::Cuts cuts;
  for (const ProcessIndex process : profile.processes.indices()) {
    cuts.push_back({pauses == Pauses::drop ? times.without(pauses_of(profile, process)) : times});
  }
  Profile part = Cutter(profile, cuts).make(0, times, profile.processes);
  for (const ThreadIndex index : part.threads.indices()) {
    const Thread& whole = profile.threads[index];
    forget_cpu_before(cuts[whole.process].front(), whole.samples, part.threads[index].samples);
  }
  return part;
}

void cut_each(const Profile& profile, const std::vector<Span>& spans,
              const std::function<void(const Profile&, std::size_t)>& take) {
  const std::vector<TimeSet> sets(spans.begin(), spans.end());
  // A harness pauses between its subtests, and each part needs only its own pauses.
  auto unpaused = profile.processes;
  for (Process& process : unpaused) {
    process.paused = {};
  }
  std::vector processes(sets.size(), unpaused);
  for (const ProcessIndex process : profile.processes.indices()) {
    for (const PausedRange& pause : profile.processes[process].paused) {
      for_each_overlapping(
          sets, {std::fmax(pause.start, -forever), std::fmin(pause.end, forever)},
          [&](std::size_t set) { processes[set][process].paused.push_back(pause); });
    }
  }
  Cutter cutter(profile, Cutter::Cuts(profile.processes.size(), sets));
  for (std::size_t set = 0; set < sets.size(); ++set) {
    take(cutter.make(set, sets[set], std::move(processes[set])), set);
  }
}

void drop_counters_without_threads(Profile& profile) {
  IndexedVector<ProcessIndex, bool> has_thread(profile.processes.size());
  for (const Thread& thread : profile.threads) {
    has_thread[thread.process] = true;
  }
  std::erase_if(profile.counters, [&](const Counter& it) { return !has_thread[it.process]; });
}

}  // namespace symbolicate
