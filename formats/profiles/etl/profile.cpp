#include "formats/profiles/etl/profile.h"

#include <fmt/core.h>

#include <cmath>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "formats/profiles/etl/modules.h"

namespace symbolicate::etl {
namespace {

/// Makes the stacks of samples from their bare addresses.
class StackPlacer {
 public:
  StackPlacer(const Trace& trace, Recording& recording, Tracker& tracker)
      : trace_(trace), recording_(recording), tracker_(tracker), placed_(trace.walks.size()) {}

  StackIndex place(ProcessIndex process, Index walk) {
    const Walks& walks = trace_.walks;
    const std::uint64_t version = tracker_.version(process);
    StackIndex stack;
    // Below the kernel, the innermost frame of a program is where it was interrupted.
    for (bool is_caller = false; walk != no_index;) {
      const Placed wanted{version, process, {}, is_caller};
      const Placed& known = placed_[walk];
      if (known.version == version && known.process == process && known.is_caller == is_caller) {
        stack = known.stack;
        break;
      }
      placed_[walk] = wanted;
      path_.push_back(walk);
      const Index caller = walks[walk].caller;
      is_caller = caller != no_index && (!walks.in_kernel(walk) || walks.in_kernel(caller));
      walk = caller;
    }
    for (; !path_.empty(); path_.pop_back()) {
      const Walks::Step& step = walks[path_.back()];
      Placed& placed = placed_[path_.back()];
      const event::Frame frame{step.address, name_of(step), placed.is_caller};
      stack = placed.stack = recording_.stack(stack, tracker_.frame(process, frame));
    }
    return stack;
  }

 private:
  /// What a walk came to when it was last placed.
  struct Placed {
    std::uint64_t version = 0;
    ProcessIndex process{};
    StackIndex stack{};
    bool is_caller = false;
  };

  NameIndex name_of(const Walks::Step& step) {
    return recording_.profile.functions.names.intern_if_any(trace_.strings.or_empty(step.name));
  }

  const Trace& trace_;
  Recording& recording_;
  Tracker& tracker_;
  std::vector<Placed> placed_;  ///< By walk.
  std::vector<Index> path_;
};

/// Adds up, from context switches, how long each thread runs between its samples.
class CpuClocks {
 public:
  void add(const ContextSwitch& change, double time) {
    Clock& old = clocks_[change.old_tid];
    old.used += std::fmax(time - std::exchange(old.running_since, no_value), 0);
    clocks_[change.new_tid].running_since = time;
  }
  void start_thread(std::uint32_t tid) { clocks_.erase(tid); }

  /// Milliseconds since the thread's last sample; none if it is not known when it began to run.
  double take(std::uint32_t tid, double time) {
    Clock& clock = clocks_[tid];
    const double used =
        std::exchange(clock.used, 0) + time - std::exchange(clock.running_since, time);
    return tid == 0 ? no_value : used;  // Every processor has a thread 0.
  }

 private:
  struct Clock {
    double running_since = no_value;
    double used = 0;
  };
  std::unordered_map<std::uint32_t, Clock> clocks_;
};

class Player {
 public:
  Player(const Trace& trace, Recording& recording) : trace_(trace), recording_(recording) {}

  void play() {
    has_switches_ = std::ranges::any_of(trace_.events, [](const Event& event) {
      return std::holds_alternative<ContextSwitch>(event.what);
    });
    recording_.profile.meta.cpu_delta_unit = has_switches_ ? "ns" : "";
    for (const Event& event : trace_.events) {
      time_ = trace_.milliseconds(event.ticks);
      std::visit([&](const auto& what) { add(what); }, event.what);
    }
    Meta& meta = recording_.profile.meta;
    meta.interval = first_interval_ != 0 ? first_interval_ : interval_;
    if (has_other_interval_) {
      recording_.warn("interval-changed",
                      fmt::format("the sampling interval changed from {} ms, so samples do not all "
                                  "stand for the same time",
                                  first_interval_));
    }
    tracker_.finish();
  }

 private:
  Thread& row(ThreadIndex thread) { return recording_.profile.threads[thread]; }

  ThreadIndex thread_of(std::uint32_t pid, std::uint32_t tid) {
    const std::size_t known = recording_.profile.threads.size();
    const ThreadIndex thread = tracker_.thread({pid, tid});
    if (recording_.profile.threads.size() != known) {
      row(thread).is_main = false;  // On Windows a tid says nothing of that.
    }
    return thread;
  }

  void add(const ProcessSeen& seen) {
    if (seen.sighting == Sighting::start) {
      tracker_.add(event::Exec{seen.pid, trace_.strings[seen.name]});
      modules_.map_unannounced(seen);
      with_main_thread_.erase(seen.pid);
    } else if (const ProcessIndex process = tracker_.process(seen.pid);
               recording_.profile.processes[process].name.empty()) {
      tracker_.add(event::ProcessName{seen.pid, trace_.strings[seen.name]});
    }
  }

  /// The first thread to start in its program's own executable is the main one.
  void add(const ThreadSeen& seen) {
    if (seen.sighting == Sighting::start) {
      tracker_.add(event::ThreadStart{{seen.pid, seen.tid}});
      row(tracker_.thread({seen.pid, seen.tid})).is_main = false;
      clocks_.start_thread(seen.tid);
    }
    const ThreadIndex thread = thread_of(seen.pid, seen.tid);
    row(thread).is_main |= seen.starts_in_executable && with_main_thread_.insert(seen.pid).second;
  }

  void add(const ThreadNamed& named) {
    row(thread_of(named.pid, named.tid)).name = trace_.strings[named.name];
  }
  void add(const ImageSeen& seen) { modules_.add(seen); }
  void add(const JitMethod& method) { modules_.add(method); }
  void add(const Interval& interval) { interval_ = static_cast<double>(interval.length) / 1e4; }
  void add(const ContextSwitch& change) { clocks_.add(change, time_); }

  void add(const Sample& sample) {
    first_interval_ = first_interval_ != 0 ? first_interval_ : interval_;
    has_other_interval_ |= interval_ != first_interval_;
    const ThreadIndex thread = thread_of(sample.pid, sample.tid);
    event::Sample placed{thread, stacks_.place(row(thread).process, sample.stack), time_,
                         static_cast<double>(sample.count)};
    if (has_switches_) {
      const double used = clocks_.take(sample.tid, time_);
      placed.cpu = std::round((std::isnan(used) && interval_ != 0 ? interval_ : used) * 1e6);
    }
    tracker_.add(placed);
  }

  void add(const Logged& logged) {
    const LoggedMarker& marker = trace_.markers[logged.marker];
    const bool has_end = marker.phase == MarkerPhase::interval || marker.phase == MarkerPhase::end;
    Thread& thread = row(thread_of(logged.pid, logged.tid));
    thread.markers.push_back(
        {.start = marker.phase == MarkerPhase::end ? no_value : trace_.milliseconds(marker.start),
         .end = has_end ? trace_.milliseconds(marker.end) : no_value,
         .data = marker.data,
         .name = thread.marker_strings.intern(trace_.strings[marker.name]),
         .phase = marker.phase});
  }

  /// The other events concern I/O.
  template <typename Other>
  void add(const Other&) {}

  const Trace& trace_;
  Recording& recording_;
  Tracker tracker_{recording_};
  Modules modules_{trace_, tracker_};
  StackPlacer stacks_{trace_, recording_, tracker_};
  CpuClocks clocks_;
  std::unordered_set<std::uint32_t> with_main_thread_;
  double time_ = 0;
  double interval_ = 0;
  double first_interval_ = 0;  ///< Under which a sample was taken.
  bool has_other_interval_ = false;
  bool has_switches_ = false;
};

}  // namespace

Profile profile_of(Trace trace, std::string product) {
  Recording recording;
  Profile& profile = recording.profile;
  profile.meta.product = std::move(product);
  profile.meta.start_time = trace.start_time;
  profile.meta.marker_schemas = std::move(trace.marker_schemas);
  profile.warnings = std::move(trace.warnings);
  profile.storage.push_back(std::make_shared<TextArena>(trace.marker_data));
  trace.images.identify();
  Player(trace, recording).play();
  trace = {};
  for (Process& process : profile.processes) {
    process.pid = process.pid == std::to_string(unknown_pid) ? "-1" : process.pid;
  }
  return std::move(recording).finish();
}

}  // namespace symbolicate::etl
