#include "symbolicator/analyses/diff/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace symbolicate {
namespace {

namespace policies = boost::math::policies;
/// Five digits are plenty, and there is one quantile for each function.
using Policy = policies::policy<policies::digits10<5>, policies::promote_double<false>>;

double critical_t(double degrees_of_freedom, double risk) {
  constexpr double least_risk = 1e-12;
  const boost::math::students_t_distribution<double, Policy> t(std::max(1.0, degrees_of_freedom));
  return quantile(complement(t, std::fmax(risk, least_risk) / 2));
}

double log_error(const Level& level) {
  return level.error / (std::max(level.mean, 0.0) + level.offset);
}

/// Welch and Satterthwaite's.
double joint_freedom(const Level& a, const Level& b) {
  const double before = square(log_error(a));
  const double after = square(log_error(b));
  return square(before + after) / (square(before) / a.freedom + square(after) / b.freedom);
}

/// The lower bound of `a - b`, from the bounds of each (Zou and Donner's MOVER).
double least_difference(const Level& a, const Level& b, double t) {
  const auto reach = [&](const Level& level, double from, double sign) {
    constexpr double widest = 20;
    return (from + level.offset) * std::expm1(sign * std::min(t * log_error(level), widest));
  };
  const double bound = a.least - b.most - std::hypot(reach(a, a.least, -1), reach(b, b.most, 1));
  return std::min(bound, a.mean - b.mean);
}

double weighted_median(std::vector<std::pair<double, double>>& values_and_weights) {
  std::ranges::sort(values_and_weights);
  double left = 0;
  for (const auto& [value, weight] : values_and_weights) {
    left += weight / 2;
  }
  return std::ranges::find_if(values_and_weights,
                              [&](const auto& it) { return (left -= it.second) <= 0; })
      ->first;
}

}  // namespace

Level& Level::operator+=(const Level& other) {
  mean += other.mean;
  least += other.least;
  most += other.most;
  offset += other.offset;
  error += other.error;
  freedom = std::min(freedom, other.freedom);
  return *this;
}

Shift& Shift::operator+=(const Shift& other) {
  before += other.before;
  after += other.after;
  steady_before += other.steady_before;
  steady_after += other.steady_after;
  return *this;
}

double Shift::size() const { return std::abs(before.mean) + std::abs(after.mean); }

Change Shift::change(double risk) const {
  Change change{before.mean, after.mean};
  if (before.freedom == 0 || after.freedom == 0 || !std::isfinite(joint_freedom(before, after))) {
    return change;
  }
  // With two looks at the runs, each has half of the risk.
  const bool has_two = steady_before.error != before.error || steady_after.error != after.error;
  double low = std::min(-before.mean, rise());  // Nothing falls by more than it was.
  double high = std::numeric_limits<double>::infinity();
  for (int look = 0; look < (has_two ? 2 : 1); ++look) {
    const Level& from = look == 0 ? before : steady_before;
    const Level& to = look == 0 ? after : steady_after;
    const double t = critical_t(joint_freedom(from, to), has_two ? risk / 2 : risk);
    low = std::max(low, least_difference(to, from, t));
    high = std::min(high, -least_difference(from, to, t));
  }
  change.low = low;
  change.high = high;
  change.margin = rise() > 0 ? rise() - low : high - rise();
  return change;
}

bool Shift::is_significant(double risk) const {
  const auto are_apart = [](const Level& a, const Level& b) {
    constexpr double least_t = 0.6;  // For a confidence of 50%.
    return least_difference(a, b, least_t) > 0 || least_difference(b, a, least_t) > 0;
  };
  return (are_apart(before, after) || are_apart(steady_before, steady_after)) &&
         change(risk).significant();
}

Noise::Noise(std::size_t runs_before, std::size_t runs_after, double resolution)
    : runs_before_(runs_before),
      runs_(runs_before + runs_after),
      resolution_(resolution),
      plain_(runs_before, resolution, Series(runs_, 1)) {}

Shift Noise::shift(const Series& values) const {
  const Level before = plain_.level_of(values, Side::before);
  const Level after = plain_.level_of(values, Side::after);
  return {before, after, steady_ ? steady_->level_of(values, Side::before) : before,
          steady_ ? steady_->level_of(values, Side::after) : after};
}

double Noise::growth(const Series& values) const {
  return plain_.logs_of(values, Side::after).mean - plain_.logs_of(values, Side::before).mean;
}

void Noise::learn(std::span<const Series> self, std::span<const Series> total) {
  if (runs_before_ < 2 || runs_ - runs_before_ < 2) {
    return;
  }
  plain_.learn_spreads(self, total);
  learn_speeds(self);
  if (steady_) {
    steady_->learn_spreads(self, total);
  }
}

void Noise::learn_speeds(std::span<const Series> self) {
  constexpr std::size_t fewest_witnesses = 5;
  constexpr double fewest_samples = 2;
  constexpr double plenty_of_samples = 100;
  struct Witness {
    const Series& values;
    double usual, weight;
  };
  std::vector<Witness> witnesses;
  for (const Series& values : self) {
    if (std::ranges::min(values) > fewest_samples * resolution_) {
      const double usual =
          std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(runs_);
      witnesses.push_back({values, usual, std::min(usual / resolution_, plenty_of_samples)});
    }
  }
  if (witnesses.size() < fewest_witnesses) {
    return;
  }
  Series slowness;
  for (std::size_t run = 0; run < runs_; ++run) {
    std::vector<std::pair<double, double>> ratios;
    ratios.reserve(witnesses.size());
    for (const auto& [values, usual, weight] : witnesses) {
      ratios.emplace_back(values[run] / usual, weight);
    }
    slowness.push_back(weighted_median(ratios));
  }
  // If most functions changed with the build, that is no matter of the machine.
  if (Noise(runs_before_, runs_ - runs_before_, 1e-6).shift(slowness).is_significant(0.01)) {
    return;
  }
  const auto unexplained = [&](const LogScale& scale) {
    double sum = 0;
    for (const auto& [values, usual, weight] : witnesses) {
      sum += weight * (scale.logs_of(values, Side::before).variance +
                       scale.logs_of(values, Side::after).variance);
    }
    return sum;
  };
  constexpr double worthwhile = 0.8;
  if (LogScale steady(runs_before_, resolution_, std::move(slowness));
      unexplained(steady) < worthwhile * unexplained(plain_)) {
    steady_ = std::move(steady);
  }
}

std::optional<Sensitivity> Noise::sensitivity(const Series& values, double risk) const {
  const Level before = plain_.level_of(values, Side::before);
  const Level after = plain_.level_of(values, Side::after);
  if (before.freedom == 0 || after.freedom == 0 || before.mean <= 0) {
    return std::nullopt;
  }
  const auto percent = [&](double error, double freedom) {
    constexpr double four_times_in_five = 0.84;
    const double reach = std::min((critical_t(freedom, risk) + four_times_in_five) * error, 20.0);
    return 100 * std::expm1(reach) * (before.mean + before.offset) / before.mean;
  };
  Sensitivity found{
      percent(std::hypot(log_error(before), log_error(after)), joint_freedom(before, after)), 2};
  const double variance =
      plain_.logs_of(values, Side::before).variance + plain_.logs_of(values, Side::after).variance;
  const auto percent_with = [&](std::size_t runs) {
    const auto count = static_cast<double>(runs);
    return percent(std::sqrt(variance / count), 2 * (count - 1));
  };
  found.runs_for_half = std::min(runs_before_, values.size() - runs_before_) + 1;
  while (percent_with(found.runs_for_half) > found.percent / 2) {
    found.runs_for_half += 1 + found.runs_for_half / 20;
  }
  return found;
}

}  // namespace symbolicate
