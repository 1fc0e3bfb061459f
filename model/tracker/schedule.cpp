#include "model/tracker/schedule.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace symbolicate {
namespace {

constexpr double nanoseconds_per_millisecond = 1e6;

/// Follows one thread's switches and counted samples, in time order.
class ThreadClock {
 public:
  struct Wait {
    double start;
    double length;
    StackIndex stack;
  };
  std::vector<Wait> waits;

  void add(const Schedule::Switch& change) {
    // A sample at a switch comes just before the switch's own record, and has the stack.
    if (change.is_out && is_waiting_ && !change.stack) {
      return;
    }
    move_to(change.time);
    is_waiting_ = change.is_out;
    stack_ = change.stack;
  }

  /// The milliseconds on a processor since the last sample; none if nothing came before.
  double take_cpu(double time) {
    const bool is_first = std::isnan(since_);
    if (!is_waiting_ || time > since_) {
      move_to(time);
      is_waiting_ = false;
    }
    return is_first ? no_value : std::exchange(cpu_, 0);
  }

 private:
  void move_to(double time) {
    const double start = std::exchange(since_, time);
    if (is_waiting_) {
      waits.push_back({start, time - start, stack_});
    } else if (!std::isnan(start)) {
      cpu_ += time - start;
    }
  }

  double since_ = no_value;
  double cpu_ = 0;
  bool is_waiting_ = false;
  StackIndex stack_;
};

/// Gives each counted sample's CPU time to `set_cpu(row, milliseconds)`.
template <typename SetCpu>
std::vector<ThreadClock::Wait> follow_switches(const std::vector<Schedule::Switch>& switches,
                                               const Samples& samples, SetCpu set_cpu) {
  ThreadClock clock;
  auto next = switches.begin();
  for (std::size_t row = 0; row < samples.size(); ++row) {
    for (; next != switches.end() && next->time <= samples.time[row]; ++next) {
      clock.add(*next);
    }
    set_cpu(row, samples.count_at(row) > 0 ? clock.take_cpu(samples.time[row]) : 0);
  }
  for (; next != switches.end(); ++next) {
    clock.add(*next);
  }
  return std::move(clock.waits);
}

}  // namespace

void Schedule::add(ThreadIndex thread, const Switch& change) {
  switches_.resize(std::max(switches_.size(), std::size_t{thread.row()} + 1));
  switches_[thread].push_back(change);
  has_switch_in_ |= !change.is_out;
}

void Schedule::apply(Profile& profile, const std::function<StackIndex()>& unknown_stack) {
  if (switches_.empty()) {
    return;
  }
  // Without the moments at which threads came back, only their samples tell their CPU time.
  const bool keeps_first =
      has_switch_in_ && std::exchange(profile.meta.cpu_delta_unit, "ns") == "ns";
  const MetricIndex off_cpu = profile.metrics.add({std::string(off_cpu_metric), "ms"});
  switches_.resize(profile.threads.size());
  for (const ThreadIndex index : profile.threads.indices()) {
    Samples& samples = profile.threads[index].samples;
    samples.sort();
    std::ranges::stable_sort(switches_[index], {}, &Switch::time);
    const bool has_cpu = !profile.meta.cpu_delta_unit.empty();
    samples.cpu_delta.resize(has_cpu ? samples.size() : 0);
    const auto waits = follow_switches(switches_[index], samples, [&](std::size_t row, double cpu) {
      if (has_switch_in_ && !(std::isnan(cpu) && keeps_first)) {
        samples.cpu_delta[row] = std::round(std::fmax(cpu, 0) * nanoseconds_per_millisecond);
      }
    });
    for (const auto& [start, length, stack] : waits) {
      const std::size_t row = samples.add(stack ? stack : unknown_stack(), start);
      for (MetricColumn& column : samples.metrics) {
        column.set(row, 0);
      }
      samples.column(off_cpu).set(row, length);
    }
    samples.cpu_delta.resize(has_cpu ? samples.size() : 0);
  }
  switches_ = {};
}

}  // namespace symbolicate
