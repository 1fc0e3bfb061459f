#include "symbolicator/transforms/cut.h"

#include <algorithm>
#include <map>
#include <set>

#include "symbolicator/transforms/thread_copier.h"

namespace symbolicate {
namespace {

Counter cut_counter(const Counter& counter, const TimeSet& times) {
  Counter kept{counter.name, counter.category, counter.description, counter.process};
  for (std::size_t row = 0; row < counter.time.size(); ++row) {
    if (times.contains(counter.time[row])) {
      kept.time.push_back(counter.time[row]);
      kept.count.push_back(counter.count[row]);
      if (!counter.number.empty()) {
        kept.number.push_back(counter.number[row]);
      }
    }
  }
  return kept;
}

/// The pages that frames and markers refer to, and those that embed them.
std::vector<Page> pages_used(const Profile& part, std::vector<Page> pages) {
  std::map<std::uint64_t, std::uint64_t> embedders;
  for (const Page& page : pages) {
    embedders[page.inner_window_id] = page.embedder_inner_window_id;
  }
  std::set<std::uint64_t> used;
  const auto use = [&](std::uint64_t window) {
    while (window != 0 && used.insert(window).second) {
      window = embedders[window];
    }
  };
  for (const StackTable& table : part.stack_tables) {
    for (const FrameRow& frame : table.frames) {
      use(frame.inner_window_id);
    }
  }
  for (const Thread& thread : part.threads) {
    for (const Marker& marker : thread.markers) {
      use(window_of(marker.data));
    }
  }
  std::erase_if(pages, [&](const Page& page) { return !used.contains(page.inner_window_id); });
  return pages;
}

/// Sets the range to show, and records the time cut out of it as pauses, so that it is never
/// taken for lost samples.
void set_range(Profile& part, const TimeSet& whole, const TimeSet& times) {
  const TimeSet shown = whole.intersection(times);
  part.meta.profiling_start = shown.empty() ? no_value : shown.hull().start;
  part.meta.profiling_end = shown.empty() ? no_value : shown.hull().end;
  for (Process& process : part.processes) {
    for (std::size_t next = 1; next < shown.spans().size(); ++next) {
      process.paused.push_back(
          {shown.spans()[next - 1].end, shown.spans()[next].start, "profiler-paused"});
    }
  }
}

}  // namespace

Profile cut(const Profile& profile, const TimeSet& times, Pauses pauses) {
  IndexedVector<ProcessIndex, TimeSet> kept;
  kept.reserve(profile.processes.size());
  for (const ProcessIndex process : profile.processes.indices()) {
    kept.push_back(pauses == Pauses::drop ? times.without(pauses_of(profile, process)) : times);
  }
  Profile part{.meta = profile.meta,
               .metrics = profile.metrics,
               .default_metric = profile.default_metric,
               .processes = profile.processes,
               .warnings = profile.warnings};
  CopyTarget target(part);
  ThreadCopier copier(profile, target);
  IndexedVector<StackTableIndex, StackTableBuilder> tables(profile.stack_tables.size());
  for (const Thread& thread : profile.threads) {
    Thread& copy = part.threads.emplace_back(empty_copy(thread));
    copy.stack_table = thread.stack_table;
    copier.copy(thread, kept[thread.process], copy, tables[thread.stack_table]);
    sort_by_time(copy);
  }
  for (StackTableBuilder& builder : tables) {
    part.stack_tables.add(std::move(builder.table));
  }
  for (const Counter& counter : profile.counters) {
    part.counters.push_back(cut_counter(counter, kept[counter.process]));
  }
  std::erase_if(part.counters, [](const Counter& counter) { return counter.time.empty(); });
  part.pages = pages_used(part, profile.pages);
  set_range(part, shown_range(profile), times);
  return part;
}

}  // namespace symbolicate
