#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/tracker/tracker.h"

namespace symbolicate::perf {

/// An event of a recording.
struct EventUse {
  std::string spelling{};  ///< Empty if `perf script` did not print it.
  std::uint64_t samples = 0;
  double first_period = no_value;  ///< None if its samples have no periods.
};

/// Later times are made up, as for the samples of `perf record --off-cpu`.
inline constexpr std::uint64_t latest_real_time = std::uint64_t{1} << 63;

/// Gives each of perf's events a metric that sums its periods. The samples of one event are also
/// counted: a clock or cycles if there is one, else the commonest.
class Metrics {
 public:
  Metrics(Recording& recording, Tracker& tracker, std::span<const EventUse> uses);

  /// `event` is a place in `uses`. Returns the sample's row in its thread.
  std::size_t add_sample(Index event, ThreadIndex thread, StackIndex stack, double time,
                         double period);
  /// What an event had counted since the sample before, when another took this one.
  void add_count(Index event, ThreadIndex thread, std::size_t row, double count);

 private:
  struct Event {
    std::string spelling;
    MetricIndex metric{};
  };

  void add_metrics(std::span<const EventUse> uses);
  void choose_counted(std::span<const EventUse> uses);

  Recording& recording_;
  Tracker& tracker_;
  std::vector<Event> events_;
  MetricIndex counted_;
};

}  // namespace symbolicate::perf
