#include "symbolicator/analyses/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace symbolicate {
namespace {

namespace policies = boost::math::policies;
/// Five digits are plenty, and there is one quantile for each function.
using Policy = policies::policy<policies::digits10<5>, policies::promote_double<false>>;

double critical_t(double degrees_of_freedom, double risk) {
  const boost::math::students_t_distribution<double, Policy> t(degrees_of_freedom);
  return quantile(complement(t, risk / 2));
}

}  // namespace

double Difference::add_mean(Moments moments, Repeats repeats) {
  const auto count = static_cast<double>(repeats.count);
  const double mean = moments.sum / count;
  if (repeats.count < 2) {
    has_repeats_ = false;
    return mean;
  }
  // Runs that agree to the sample are still only known to half a sample.
  const double least = repeats.resolution * repeats.resolution / 4;
  const double of_mean =
      std::max((moments.squares - moments.sum * mean) / (count - 1), least) / count;
  variance_ += of_mean;
  satterthwaite_sum_ += of_mean * of_mean / (count - 1);
  return mean;
}

double Difference::size() const { return std::abs(before_) + std::abs(after_); }

Change Difference::change(double risk) const {
  constexpr double least_risk = 1e-12;
  const double degrees_of_freedom = variance_ * variance_ / satterthwaite_sum_;
  if (!has_repeats_ || !std::isfinite(degrees_of_freedom)) {
    return {before_, after_};
  }
  return {before_, after_,
          std::sqrt(variance_) *
              critical_t(std::max(1.0, degrees_of_freedom), std::fmax(risk, least_risk))};
}

}  // namespace symbolicate
