#include "symbolicator/analyses/comparer.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace symbolicate {
namespace {

/// Runs of a program whose functions' times follow Zipf's law.
class Simulation {
 public:
  static constexpr Index functions = 2000;
  static constexpr int runs = 10;
  static constexpr double samples = 20'000;
  static constexpr double drift = 0.03;

  explicit Simulation(unsigned seed) : random_(seed) {
    for (Index rank = 1; rank <= functions; ++rank) {
      costs_.names.add(std::to_string(rank), NameKind::native);
      harmonic_sum_ += 1.0 / rank;
    }
    costs_.rows.resize(functions);
  }

  /// Adds the same runs before to both comparisons. After, `planted` has `extra` more samples of
  /// the function that is returned. A run drifts as a whole, or in each function on its own.
  std::string run(Comparer& unchanged, Comparer& planted, double extra, bool drifts_as_whole) {
    const auto slower = static_cast<Index>(random_() % functions);
    for (int run = 0; run < 2 * runs; ++run) {
      const Side side = run < runs ? Side::before : Side::after;
      const double common = speed();
      costs_.sum = 0;
      for (Index row = 0; row < functions; ++row) {
        costs_.rows[row] = {};
        add(row, samples / harmonic_sum_ / (row + 1) * (drifts_as_whole ? common : speed()));
      }
      unchanged.add_run(side, "page", costs_, 1);
      if (side == Side::after) {
        add(slower, extra * common);
      }
      planted.add_run(side, "page", costs_, 1);
    }
    return std::string(costs_.names[slower]);
  }

 private:
  double speed() { return speed_(random_); }
  void add(Index row, double expected) {
    const double count = std::poisson_distribution<int>(expected)(random_);
    costs_.rows[row].total = costs_.rows[row].self += count;
    costs_.sum += count;
  }

  std::minstd_rand random_;
  std::normal_distribution<double> speed_{1, drift};
  Costs costs_;
  double harmonic_sum_ = 0;
};

Comparison compare(const Comparer& comparer) {
  Comparison comparison;
  comparer.compare(comparison);
  return comparison;
}

TEST_CASE("a planted regression of 2% ranks first, and noise is rarely taken for a change" *
          doctest::test_suite("slow")) {
  constexpr int comparisons = 200;
  int ranked_first = 0, significant = 0, false_alarms = 0;
  Simulation simulation(1);
  for (int trial = 0; trial < comparisons; ++trial) {
    Comparer unchanged, planted;
    const std::string slower =
        simulation.run(unchanged, planted, 0.02 * Simulation::samples, trial % 2 == 0);
    const FunctionChange first = compare(planted).functions.front();
    ranked_first += first.name == slower ? 1 : 0;
    significant += first.name == slower && first.self.significant() ? 1 : 0;
    const Comparison noise = compare(unchanged);
    const auto alarms = [](const FunctionChange& it) {
      return it.self.significant() || it.total.significant();
    };
    false_alarms +=
        noise.pages.front().total.significant() || std::ranges::any_of(noise.functions, alarms) ? 1
                                                                                                : 0;
  }
  MESSAGE("of ", comparisons, ": ranked first ", ranked_first, ", and significant ", significant,
          "; false alarms ", false_alarms);
  CHECK(ranked_first >= comparisons * 95 / 100);
  CHECK(significant >= comparisons * 95 / 100);
  CHECK(false_alarms <= comparisons * 5 / 100);
}

}  // namespace
}  // namespace symbolicate
