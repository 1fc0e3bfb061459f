#include "symbolicator/transforms/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <map>
#include <set>

#include "model/unique_ids.h"
#include "model/weigher.h"
#include "symbolicator/transforms/merged_ids.h"
#include "symbolicator/transforms/thread_copier.h"

namespace symbolicate {
namespace {

/// Gives the profiles one unit of CPU time, which is returned; or none, if they cannot share one.
std::string unify_cpu_unit(std::vector<Profile>& profiles, std::vector<Warning>& warnings) {
  std::set<std::string> units;
  for (const Profile& profile : profiles) {
    units.insert(profile.meta.cpu_delta_unit);
  }
  units.erase("");
  if (units.size() <= 1) {
    return units.empty() ? "" : *units.begin();
  }
  const bool are_times = units == std::set<std::string>{"ns", "µs"};
  for (Profile& profile : profiles) {
    for (Thread& thread : profile.threads) {
      if (!are_times) {
        thread.samples.cpu_delta.clear();
      }
      for (double& delta : thread.samples.cpu_delta) {
        delta *= profile.meta.cpu_delta_unit == "µs" ? 1000 : 1;
      }
    }
  }
  if (!are_times) {
    warnings.push_back({"mixed-units", "CPU use is in time and in cycles, so it is left out"});
  }
  return are_times ? "ns" : "";
}

/// A merged profile has one interval, which cannot say what each one's samples stood for.
void store_sampled_time(Profile& profile) {
  if (!profile.meta.samples_measure_time) {
    return;
  }
  const MetricIndex time = add_metric(profile, {std::string(derived_metric::time), "ms"});
  for (Thread& thread : profile.threads) {
    const MetricColumn* const counts = thread.samples.find(count_metric);
    if (counts != nullptr && thread.samples.find(time) == nullptr) {
      MetricColumn times{time, counts->usual * profile.meta.interval, counts->values};
      std::ranges::for_each(times.values, [&](double& it) { it *= profile.meta.interval; });
      thread.samples.metrics.push_back(std::move(times));
    }
  }
}

Meta common_meta(std::vector<Profile>& profiles, std::vector<Warning>& warnings) {
  Meta meta = profiles.front().meta;
  meta.cpu_delta_unit = unify_cpu_unit(profiles, warnings);
  meta.marker_schemas.clear();
  std::erase_if(meta.extra, [&](const RawMember& it) {
    return it.key == "visualMetrics" && profiles.size() > 1;
  });
  double slowest = meta.interval;
  for (const Profile& profile : profiles) {
    const Meta& own = profile.meta;
    meta.interval = std::min(meta.interval, own.interval);
    slowest = std::max(slowest, own.interval);
    if (own.start_time != 0 && (meta.start_time == 0 || own.start_time < meta.start_time)) {
      meta.start_time = own.start_time;
    }
    meta.has_times &= own.has_times;
    meta.samples_measure_time &= own.samples_measure_time;
    meta.samples_idle_threads &= own.samples_idle_threads;
    meta.markers_share_clock &= own.markers_share_clock;
    for (const Extension& extension : own.extensions) {
      if (std::ranges::count(meta.extensions, extension) == 0) {
        meta.extensions.push_back(extension);
      }
    }
  }
  if (slowest > meta.interval || !meta.samples_measure_time) {
    std::ranges::for_each(profiles, store_sampled_time);
  }
  if (slowest > meta.interval * 1.01) {
    warnings.push_back({"mixed-intervals",
                        fmt::format("the sampling intervals range from {:g} to {:g} ms; counts are "
                                    "kept, so weigh by the metric time to compare its threads",
                                    meta.interval, slowest)});
  }
  return meta;
}

class Merger {
 public:
  Merger(Meta meta, MergeMode mode) : merged_{.meta = std::move(meta)}, mode_(mode) {}

  void add(const Profile& profile) {
    const double shift = place_in_time(profile);
    IndexedVector<ProcessIndex, ProcessIndex> processes;
    processes.reserve(profile.processes.size());
    for (const Process& process : profile.processes) {
      processes.push_back(add_process(process, shift));
    }
    if (merged_.threads.empty()) {
      merged_.default_metric = profile.default_metric;
    }
    ThreadCopier copier(
        profile, target_,
        {shift, pages_.add(profile.pages), add_schemas(profile.meta, merged_.meta)});
    for (const Thread& thread : profile.threads) {
      copier.copy(thread, TimeSet(Span{}), thread_for(thread, processes[thread.process], shift),
                  stacks_);
    }
    for (Counter counter : profile.counters) {
      counter.process = processes[counter.process];
      for (double& time : counter.time) {
        time += shift;
      }
      merged_.counters.push_back(std::move(counter));
    }
    for (const Warning& warning : profile.warnings) {
      if (warned_.insert(warning.message).second) {
        merged_.warnings.push_back(warning);
      }
    }
    for (const RawMember& log : profile.profiling_log) {
      merged_.profiling_log.push_back({log_keys_.take(log.key), log.json});
    }
  }

  Profile finish() && {
    std::ranges::for_each(merged_.threads, sort_by_time);
    merged_.stack_tables.add(std::move(stacks_.table));
    const bool has_range = range_.start < range_.end;
    merged_.meta.profiling_start = has_range ? range_.start : no_value;
    merged_.meta.profiling_end = has_range ? range_.end : no_value;
    return std::move(merged_);
  }

 private:
  /// What to add to a profile's times: processes go side by side, and runs one after another.
  double place_in_time(const Profile& profile) {
    std::vector<Span> spans = shown_range(profile).spans();
    const TimeSet sampled = sampled_range(profile);
    spans.insert(spans.end(), sampled.spans().begin(), sampled.spans().end());
    const Span own = spans.empty() ? Span{0, 0} : TimeSet(spans).hull();
    double shift = 0;
    if (mode_ == MergeMode::by_name) {
      shift = range_.start < range_.end ? range_.end - own.start : 0;
    } else if (profile.meta.start_time != 0) {
      shift = profile.meta.start_time - merged_.meta.start_time;
    }
    if (!spans.empty()) {
      range_ = {std::min(range_.start, own.start + shift), std::max(range_.end, own.end + shift)};
    }
    own_range_ = own;
    return shift;
  }

  ProcessIndex add_process(Process process, double shift) {
    for (double* time : {&process.start_time, &process.shutdown_time, &process.profiling_start,
                         &process.profiling_end, &process.earliest_content}) {
      *time += shift;
    }
    for (Overhead::Row& row : process.overhead.rows) {
      row.time += shift;
    }
    // A pause without an end must not reach into another profile's time.
    for (PausedRange& pause : process.paused) {
      pause.start = std::fmax(pause.start, own_range_.start) + shift;
      pause.end = std::fmin(pause.end, own_range_.end) + shift;
    }
    std::erase_if(process.paused, [](const PausedRange& it) { return it.start >= it.end; });
    const ProcessIndex fresh(merged_.processes.size());
    const ProcessIndex index =
        mode_ == MergeMode::by_name
            ? process_of_name_.try_emplace(std::string(process_label(process)), fresh).first->second
            : fresh;
    if (index == fresh) {
      process.pid = pids_.take(process.pid);
      merged_.processes.push_back(std::move(process));
    } else {
      Process& same = merged_.processes[index];
      same.shutdown_time = std::max(process.shutdown_time, same.shutdown_time);
      same.profiling_end = std::max(process.profiling_end, same.profiling_end);
      same.paused.insert(same.paused.end(), process.paused.begin(), process.paused.end());
    }
    return index;
  }

  Thread& thread_for(const Thread& thread, ProcessIndex process, double shift) {
    const ThreadIndex fresh(merged_.threads.size());
    const ThreadIndex index =
        mode_ == MergeMode::by_name
            ? thread_of_name_.try_emplace({process, thread.name}, fresh).first->second
            : fresh;
    if (index == fresh) {
      Thread& added = merged_.threads.emplace_back(empty_copy(thread));
      added.process = process;
      added.tid = tids_.take(thread.tid);
      added.register_time += shift;
      added.unregister_time += shift;
    } else {
      Thread& same = merged_.threads[index];
      same.register_time = std::min(same.register_time, thread.register_time + shift);
      same.unregister_time = std::max(thread.unregister_time + shift, same.unregister_time);
    }
    return merged_.threads[index];
  }

  Profile merged_;
  MergeMode mode_;
  CopyTarget target_{merged_};
  StackTableBuilder stacks_;  ///< For all threads.
  Span range_{forever, -forever};
  Span own_range_;  ///< Of the profile being added, on its own clock.
  UniqueIds pids_{2}, tids_{2}, log_keys_{2};
  MergedPages pages_{merged_.pages};
  std::set<std::string> warned_;
  std::map<std::string, ProcessIndex> process_of_name_;
  std::map<std::pair<ProcessIndex, std::string>, ThreadIndex> thread_of_name_;
};

}  // namespace

Profile merge_profiles(std::vector<Profile> profiles, MergeMode mode,
                       std::vector<Warning>& warnings) {
  const Meta meta = common_meta(profiles, warnings);
  const auto lacks_date = [](const Profile& profile) { return profile.meta.start_time == 0; };
  if (mode == MergeMode::processes && meta.start_time != 0 &&
      std::ranges::any_of(profiles, lacks_date)) {
    warnings.push_back(
        {"no-clock", "some profiles do not say when they began, so they may be out of step"});
  }
  Merger merger(meta, mode);
  for (Profile& profile : profiles) {
    merger.add(std::exchange(profile, {}));
  }
  return std::move(merger).finish();
}

}  // namespace symbolicate
