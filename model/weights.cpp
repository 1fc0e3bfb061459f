#include "model/weights.h"

#include <algorithm>
#include <cmath>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Cycles have no fixed length; as in the Firefox Profiler, the busiest sample counts as 100%.
double peak_cycles_per_millisecond(const Profile& profile) {
  double peak = 0;
  for (const Thread& thread : profile.threads) {
    const Samples& samples = thread.samples;
    for (std::size_t row = 1; row < samples.cpu_delta.size(); ++row) {
      const double elapsed = samples.time[row] - samples.time[row - 1];
      peak = std::fmax(peak, samples.cpu_delta[row] / std::max(elapsed, profile.meta.interval));
    }
  }
  return peak;
}

}  // namespace

bool has_cpu_times(const Profile& profile) {
  return !profile.meta.cpu_delta_unit.empty() &&
         std::ranges::any_of(profile.threads,
                             [](const Thread& it) { return !it.samples.cpu_delta.empty(); });
}

Scales::Scales(const Profile& profile, Weighing weighing)
    : weighing_(weighing), interval_(profile.meta.interval) {
  const auto any_weighs = [&](WeightType type) {
    return std::ranges::any_of(profile.threads,
                               [&](const Thread& it) { return it.samples.weight_type == type; });
  };
  if (any_weighs(WeightType::bytes)) {
    if (weighing != Weighing::recorded) {
      throw Error("its samples measure bytes, not time");
    }
    unit_ = "bytes";
  } else if (weighing != Weighing::recorded || any_weighs(WeightType::milliseconds)) {
    unit_ = "ms";
    weighing_ = std::max(weighing, Weighing::time);
  }
  if (weighing == Weighing::cpu && has_cpu_times(profile)) {
    const std::string& unit = profile.meta.cpu_delta_unit;
    cpu_units_per_millisecond_ =
        unit == "ns" ? 1e6 : (unit == "µs" ? 1e3 : peak_cycles_per_millisecond(profile));
  }
}

std::vector<double> Scales::self_weights(const Thread& thread) const {
  const Samples& samples = thread.samples;
  if (cpu_units_per_millisecond_ <= 0 || samples.cpu_delta.empty()) {
    std::vector<double> weights = symbolicate::self_weights(thread);
    if (weighing_ != Weighing::recorded && samples.weight_type == WeightType::samples) {
      for (double& weight : weights) {
        weight *= interval_;
      }
    }
    return weights;
  }
  constexpr double longest_gap_intervals = 20;
  std::vector<double> weights(thread.stacks.size());
  for (std::size_t row = 0; row < samples.size(); ++row) {
    if (samples.stack[row] != no_index) {
      // One stack says nothing of where the CPU time of a hole before it went.
      const double span = interval_ * std::max(1.0, samples.weight_at(row));
      const bool follows_hole =
          row == 0 || samples.time[row] - samples.time[row - 1] > longest_gap_intervals * span;
      const double used = std::fmax(0, samples.cpu_delta[row] / cpu_units_per_millisecond_);
      weights[samples.stack[row]] += follows_hole ? std::min(used, span) : used;
    }
  }
  return weights;
}

}  // namespace symbolicate
