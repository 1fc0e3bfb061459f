#include "symbolicator/transforms/select.h"

#include <algorithm>
#include <set>

#include "base/json/document.h"
#include "base/text.h"
#include "model/copier.h"
#include "symbolicate/error.h"
#include "symbolicator/transforms/cut.h"
#include "symbolicator/transforms/filter.h"
#include "symbolicator/transforms/landmarks.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

/// The site whose pages each process is kept for, where the browser says so.
IndexedVector<ProcessIndex, std::string> sites_of(const Profile& profile) {
  IndexedVector<ProcessIndex, std::string> sites(profile.processes.size());
  for (const Thread& thread : profile.threads) {
    if (const auto site = std::ranges::find(thread.extra, "eTLD+1", &RawMember::key);
        site != thread.extra.end()) {
      sites[thread.process] = json::Value(site->json).text();
    }
  }
  return sites;
}

/// The names that a selection can match: of each process, with its threads or without.
std::string list_choices(const Profile& profile, bool with_threads) {
  constexpr std::size_t most_characters = 300;
  const auto sites = sites_of(profile);
  std::set<std::string> names;
  for (const Thread& thread : profile.threads) {
    const std::string& site = sites[thread.process];
    names.insert((with_threads ? thread.name + " in " : "") +
                 std::string(process_label(profile.processes[thread.process])) +
                 (site.empty() ? "" : " (" + site + ")"));
  }
  std::string list;
  for (const std::string& name : names) {
    list += (list.empty() ? "" : ", ") + name;
  }
  return shorten(list, most_characters);
}

void narrow(const std::vector<Landmark>& intervals, const std::string& markers, Scope& scope) {
  if (intervals.empty()) {
    scope.warnings.push_back(
        {"no-markers", "there are no " + markers + " on the samples' clock, so they cut nothing"});
  } else {
    scope.times = scope.times.intersection(times_of(intervals));
  }
}

void narrow_between(const Profile& profile, const std::string& start, const std::string& end,
                    Scope& scope) {
  const auto intervals = intervals_between(profile, start, end);
  if (intervals.empty() && parse_real(start) && parse_real(end)) {
    throw UsageError("there are no markers named \"" + start + "\" or \"" + end +
                     "\"; for milliseconds, use --range " + start + " " + end);
  }
  narrow(intervals, "markers named \"" + start + "\" or \"" + end + "\"", scope);
  if (!intervals.empty() && intervals.front().span.start == -forever) {
    scope.warnings.push_back({"no-markers", "no \"" + start + "\" comes before the first \"" + end +
                                                "\", so that interval runs from the beginning"});
  }
  if (!intervals.empty() && intervals.back().span.end == forever) {
    scope.warnings.push_back({"no-markers", "no \"" + end + "\" comes after the last \"" + start +
                                                "\", so that interval runs to the end"});
  }
}

void narrow_to_range(const Profile& profile, std::pair<double, double> range, Scope& scope) {
  if (!profile.meta.has_times) {
    throw Error("its samples have no times, so it has no range to keep");
  }
  if (const TimeSet sampled = sampled_range(profile); !sampled.empty()) {
    const double first = sampled.hull().start;
    scope.times =
        scope.times.intersection(TimeSet(Span{first + range.first, first + range.second}));
  }
}

void keep_threads(const IndexedVector<ThreadIndex, bool>& is_kept, Profile& profile) {
  std::set<StackTableIndex> less_used;
  IndexedVector<ThreadIndex, Thread> kept;
  for (const ThreadIndex thread : profile.threads.indices()) {
    if (is_kept[thread]) {
      kept.push_back(std::move(profile.threads[thread]));
    } else {
      less_used.insert(profile.threads[thread].stack_table);
    }
  }
  profile.threads = std::move(kept);
  for (const StackTableIndex table : less_used) {
    drop_unused_stacks(profile, table);
  }
  drop_counters_without_threads(profile);
}

}  // namespace

bool selects_all(const Selection& selection) {
  return !selection.measured_only && !selection.between && !selection.range &&
         selection.thread.empty() && selection.process.empty() && !filters_stacks(selection);
}

Selector::Selector(const Selection& selection)
    : selection_(selection),
      matches_thread_(compile_pattern("thread", selection.thread)),
      matches_process_(compile_pattern("process", selection.process)) {
  if (const auto& range = selection.range;
      range && !(range->first >= 0 && range->first < range->second)) {
    throw UsageError("a range must start at 0 or later, and end after its start");
  }
}

Scope Selector::scope_of(const Profile& profile) const {
  Scope scope{.is_measured_only = selection_.measured_only};
  choose_times(profile, scope);
  choose_threads(profile, scope);
  return scope;
}

void Selector::choose_times(const Profile& profile, Scope& scope) const {
  if (selection_.measured_only) {
    narrow(measured_intervals(profile), "markers of a test harness", scope);
  }
  if (selection_.between) {
    narrow_between(profile, selection_.between->first, selection_.between->second, scope);
  }
  if (selection_.range) {
    narrow_to_range(profile, *selection_.range, scope);
  }
}

void Selector::choose_threads(const Profile& profile, Scope& scope) const {
  const auto sites = sites_of(profile);
  bool has_any = selection_.thread.empty() && selection_.process.empty();
  for (const Thread& thread : profile.threads) {
    const Process& process = profile.processes[thread.process];
    const std::string& site = sites[thread.process];
    scope.has_thread.push_back(matches_thread_(thread.name) &&
                               (matches_process_(process_label(process)) ||
                                matches_process_(process.pid) ||
                                (!site.empty() && matches_process_(site))));
    has_any = has_any || scope.has_thread.back();
  }
  if (!has_any) {
    throw Error(selection_.thread.empty()
                    ? "no process is selected; it has " + list_choices(profile, false)
                    : "no thread is selected; it has " + list_choices(profile, true));
  }
}

void Selector::apply(const Scope& scope, Profile& profile) const {
  const bool has_marked_times = (selection_.measured_only || selection_.between) &&
                                profile.meta.has_times && profile.meta.markers_share_clock;
  if (has_marked_times || selection_.range) {
    profile = cut(profile, scope.times, has_marked_times ? Pauses::drop : Pauses::keep);
  }
  if (!selection_.thread.empty() || !selection_.process.empty()) {
    keep_threads(scope.has_thread, profile);
  }
}

}  // namespace symbolicate
