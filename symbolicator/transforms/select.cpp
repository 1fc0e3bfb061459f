#include "symbolicator/transforms/select.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "model/copier.h"
#include "symbolicate/error.h"
#include "symbolicator/transforms/cut.h"
#include "symbolicator/transforms/landmarks.h"

namespace symbolicate {
namespace {

/// RE2 takes linear time and no stack, whatever the pattern and however long the name.
std::function<bool(std::string_view)> matcher(const std::string& what, const std::string& pattern) {
  if (pattern.empty()) {
    return [](std::string_view) { return true; };
  }
  const auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    throw UsageError("the " + what + " pattern is no regular expression: " + compiled->error());
  }
  return
      [compiled](std::string_view name) { return RE2::PartialMatch(valid_utf8(name), *compiled); };
}

std::string list_threads(const Profile& profile) {
  constexpr std::size_t most_characters = 300;
  std::set<std::string> names;
  for (const Thread& thread : profile.threads) {
    names.insert(thread.name + " in " +
                 std::string(process_label(profile.processes[thread.process])));
  }
  std::string list;
  for (const std::string& name : names) {
    list += (list.empty() ? "" : ", ") + name;
  }
  return list.size() > most_characters ? list.substr(0, most_characters) + "..." : list;
}

}  // namespace

bool selects_all(const Selection& selection) {
  return !selection.measured_only && !selection.between && selection.thread.empty() &&
         selection.process.empty();
}

Selector::Selector(const Selection& selection)
    : selection_(selection),
      matches_thread_(matcher("thread", selection.thread)),
      matches_process_(matcher("process", selection.process)) {}

void Selector::apply(Profile& profile, std::vector<Warning>& warnings) const {
  // Time comes first, since its markers may be in a thread that is not selected.
  if (selection_.measured_only || selection_.between) {
    select_time(profile, warnings);
  }
  if (!selection_.thread.empty() || !selection_.process.empty()) {
    select_threads(profile);
  }
}

void Selector::select_time(Profile& profile, std::vector<Warning>& warnings) const {
  TimeSet times(Span{});
  const auto narrow = [&](const std::vector<Landmark>& intervals, const std::string& markers) {
    if (intervals.empty()) {
      warnings.push_back({"no-markers", "there are no " + markers +
                                            " on the samples' clock, so they cut nothing"});
    } else {
      times = times.intersection(times_of(intervals));
    }
  };
  if (selection_.measured_only) {
    narrow(measured_intervals(profile), "markers of a test harness");
  }
  if (selection_.between) {
    const auto& [start, end] = *selection_.between;
    const auto intervals = intervals_between(profile, start, end);
    narrow(intervals, "markers named \"" + start + "\" or \"" + end + "\"");
    if (!intervals.empty() && intervals.front().span.start == -forever) {
      warnings.push_back({"no-markers", "no \"" + start + "\" comes before the first \"" + end +
                                            "\", so that interval runs from the beginning"});
    }
    if (!intervals.empty() && intervals.back().span.end == forever) {
      warnings.push_back({"no-markers", "no \"" + end + "\" comes after the last \"" + start +
                                            "\", so that interval runs to the end"});
    }
  }
  if (profile.meta.has_times && profile.meta.markers_share_clock) {
    profile = cut(profile, times, Pauses::drop);
  }
}

void Selector::select_threads(Profile& profile) const {
  const auto is_selected = [&](const Thread& thread) {
    const Process& process = profile.processes[thread.process];
    return matches_thread_(thread.name) &&
           (matches_process_(process_label(process)) || matches_process_(process.pid));
  };
  if (std::ranges::none_of(profile.threads, is_selected)) {
    throw Error("no thread is selected; it has " + list_threads(profile));
  }
  std::set<StackTableIndex> less_used;
  for (const Thread& thread : profile.threads | std::views::filter(std::not_fn(is_selected))) {
    less_used.insert(thread.stack_table);
  }
  std::erase_if(profile.threads, std::not_fn(is_selected));
  for (const StackTableIndex table : less_used) {
    drop_unused_stacks(profile, table);
  }
  IndexedVector<ProcessIndex, bool> has_thread(profile.processes.size());
  for (const Thread& thread : profile.threads) {
    has_thread[thread.process] = true;
  }
  std::erase_if(profile.counters, [&](const Counter& it) { return !has_thread[it.process]; });
}

}  // namespace symbolicate
