#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace symbolicate {

/// Metrics that follow from what a profile stores, in a thread that does not store them itself.
namespace derived_metric {
inline constexpr std::string_view time = "time";  ///< Each sample stands for one interval.
inline constexpr std::string_view cpu = "cpu";    ///< `time`, in a thread without CPU times.
inline constexpr std::string_view js_allocations = "js-allocations";
inline constexpr std::string_view native_allocations = "native-allocations";
inline constexpr std::string_view native_retained = "native-retained";  ///< Not freed again.
}  // namespace derived_metric

/// All that a profile can be weighed by: what it stores, and what follows from that. Times are in
/// "ms", whatever unit they are stored in.
[[nodiscard]] std::vector<Metric> metrics_of(const Profile& profile);

/// What `name` means for a profile: its default if `name` is empty, and "time" for a "cpu" that it
/// lacks. Nothing if it has no such metric.
[[nodiscard]] std::optional<Metric> find_metric(const Profile& profile, std::string_view name);

/// How many milliseconds one of `unit` is; nothing if it is no unit of time.
[[nodiscard]] std::optional<double> milliseconds_per(std::string_view unit);

/// Limits the CPU time of each sample after a hole, as weighing does, so that samples can be
/// dropped without changing what the others weigh.
void settle_cpu_times(Profile& profile);

/// Weighs the stacks of a profile by one metric. For one thread at a time.
class Weigher {
 public:
  using Weights = std::vector<std::pair<StackIndex, double>>;

  /// Throws an Error, which lists the profile's metrics, if `find_metric` finds nothing.
  Weigher(const Profile& profile, std::string_view name);

  [[nodiscard]] const Metric& metric() const { return metric_; }
  /// The stacks of `thread` that weigh anything, rising, each with its own weight.
  [[nodiscard]] Weights self_weights(const Thread& thread);
  /// The same for the time from `start` up to, but without, `end`.
  [[nodiscard]] Weights self_weights(const Thread& thread, double start, double end);

 private:
  void add_column(const Samples& samples, const MetricColumn& column);
  void add_cpu(const Samples& samples);
  [[nodiscard]] bool is_due(const Allocation& allocation) const;
  void add_allocations(const std::vector<Allocation>& allocations);
  void add_retained(const std::vector<Allocation>& allocations);
  /// Sums the thread's values, and returns the factor that puts them in `metric_.unit`.
  double add_thread(const Thread& thread);

  const Profile& profile_;
  Metric metric_;
  MetricIndex stored_;
  MetricIndex stored_time_;
  double cpu_units_per_millisecond_ = 0;
  double start_ = 0, end_ = 0;               ///< The time being weighed,
  std::size_t first_row_ = 0, end_row_ = 0;  ///< and its samples.
  SparseMap<StackIndex, double> sums_;
};

}  // namespace symbolicate
