#include <algorithm>
#include <cmath>
#include <numeric>

#include "symbolicator/analyses/diff/statistics.h"

namespace symbolicate {

LogScale::LogScale(std::size_t runs_before, double resolution, Series slowness)
    : runs_before_(runs_before),
      resolution_(resolution),
      offset_(2 * resolution),
      slowness_(std::move(slowness)) {}

std::pair<std::size_t, std::size_t> LogScale::runs_of(Side side) const {
  return side == Side::before ? std::pair(std::size_t{0}, runs_before_)
                              : std::pair(runs_before_, slowness_.size());
}

LogScale::Logs LogScale::logs_of(const Series& values, Side side) const {
  const auto [first, end] = runs_of(side);
  Logs logs;
  double squares = 0;
  for (std::size_t run = first; run < end; ++run) {
    const auto count = static_cast<double>(run - first + 1);
    const double steady = std::max(values[run], 0.0) / slowness_[run];
    const double step = std::log(steady + offset_) - logs.mean;
    logs.mean += step / count;
    squares += step * step * (count - 1) / count;
    logs.steady_mean += (steady - logs.steady_mean) / count;
  }
  // Runs that agree to the sample are still only known to half a sample.
  logs.variance = std::max(squares / std::max(1.0, static_cast<double>(end - first) - 1),
                           square(resolution_ / 2 / (logs.steady_mean + offset_)));
  return logs;
}

int LogScale::size_class(const Logs& logs) const {
  return std::ilogb(logs.steady_mean / offset_ + 1);
}

Level LogScale::level_of(const Series& values, Side side) const {
  // The usual spread of its size counts as this many more runs of a quantity.
  constexpr double usual_freedom = 2;
  const auto [first, end] = runs_of(side);
  const auto own = std::span(values).subspan(first, end - first);
  const auto count = static_cast<double>(own.size());
  const double mean = std::accumulate(own.begin(), own.end(), 0.0) / count;
  const Logs logs = logs_of(values, side);
  double freedom = count - 1;
  double variance = logs.variance;
  if (const auto usual = usual_variances_.find(size_class(logs)); usual != usual_variances_.end()) {
    variance = (freedom * variance + usual_freedom * usual->second) / (freedom + usual_freedom);
    freedom += usual_freedom;
  }
  return {.mean = mean,
          .least = std::min(mean, std::exp(logs.mean) - offset_),
          .most = std::max(mean, logs.steady_mean),
          .offset = offset_,
          .error = (std::max(mean, 0.0) + offset_) * std::sqrt(variance / count),
          .freedom = freedom};
}

void LogScale::learn_spreads(std::span<const Series> self, std::span<const Series> total) {
  constexpr std::size_t fewest_of_a_size = 8;
  std::map<int, std::vector<double>> variances;
  for (const auto& list : {self, total}) {
    for (const Series& values : list) {
      for (const Side side : {Side::before, Side::after}) {
        if (const Logs logs = logs_of(values, side); logs.steady_mean > 0) {
          variances[size_class(logs)].push_back(logs.variance);
        }
      }
    }
  }
  for (auto& [size, own] : variances) {
    // A caller often has its callee's very values, which are no further evidence.
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
    if (own.size() >= fewest_of_a_size) {
      // The variance of a few runs is below the true one about two times in three.
      usual_variances_[size] = own[own.size() * 2 / 3];
    }
  }
}

}  // namespace symbolicate
