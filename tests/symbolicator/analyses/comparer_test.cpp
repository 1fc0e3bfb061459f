#include "symbolicator/analyses/diff/comparer.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

namespace symbolicate {
namespace {

/// Runs of a program whose functions' times follow Zipf's law, on a machine as busy as a shared CI
/// worker: whole runs are slow or fast, each function varies on its own, and some have bursts.
class Simulation {
 public:
  static constexpr Index functions = 300;
  static constexpr double samples = 3000;

  explicit Simulation(unsigned seed) : random_(seed) {
    const Index group = tree_.add_name({"program", NameKind::group});
    std::vector<Index> callers{tree_.child(tree_.child(0, group), group)};
    for (Index rank = 1; rank <= functions; ++rank) {
      const Index name = tree_.add_name({std::to_string(rank), NameKind::native});
      callers.push_back(tree_.child(callers[random_() % callers.size()], name));
      means_.emplace_back(callers.back(), 1.0 / rank);
      harmonic_sum_ += 1.0 / rank;
    }
    std::ranges::shuffle(means_, random_);
  }

  [[nodiscard]] Index any_function() { return means_[random_() % functions].first; }
  [[nodiscard]] std::string_view name_of(Index node) const {
    return tree_.names()[tree_.nodes()[node].name];
  }

  /// After the change, the function `slower` has `extra` more samples.
  Comparison compare(int runs, Index slower, double extra) {
    Comparer comparer;
    for (int run = 0; run < 2 * runs; ++run) {
      const double slowness = spread(0.25);
      CallTree::Leaves leaves;
      for (const auto& [node, share] : means_) {
        const double burst = random_() % 50 == 0 ? 5 : 1;
        const double usual =
            burst * samples * share / harmonic_sum_ + (run >= runs && node == slower ? extra : 0);
        leaves.emplace_back(
            node, std::poisson_distribution<int>(usual * slowness * spread(0.2))(random_));
      }
      comparer.add(run < runs ? Side::before : Side::after, {tree_, {{PageName{}, leaves}}});
    }
    Comparison comparison;
    ThreadBudget budget;
    comparer.compare(comparison, budget);
    return comparison;
  }

 private:
  double spread(double sigma) { return std::lognormal_distribution<double>(0, sigma)(random_); }

  std::minstd_rand random_;
  CallTree tree_;
  CallTree::Leaves means_;
  double harmonic_sum_ = 0;
};

TEST_CASE("on a noisy machine a rise of 3% has its cause named, and noise rarely has one" *
          doctest::test_suite("slow")) {
  constexpr int comparisons = 100;
  int named_first = 0, false_causes = 0, false_pages = 0;
  Simulation simulation(1);
  for (int trial = 0; trial < comparisons; ++trial) {
    const Index slower = simulation.any_function();
    const Comparison planted = simulation.compare(8, slower, 0.03 * Simulation::samples);
    named_first +=
        !planted.causes.empty() && planted.causes[0].name == simulation.name_of(slower) ? 1 : 0;
    const Comparison noise = simulation.compare(2 + trial % 7, slower, 0);
    false_causes += noise.causes.empty() ? 0 : 1;
    false_pages += noise.pages.front().total.significant() ? 1 : 0;
  }
  MESSAGE("of ", comparisons, ": named first ", named_first, "; false causes ", false_causes,
          ", false pages ", false_pages);
  CHECK(named_first >= comparisons * 90 / 100);
  CHECK(false_causes <= comparisons * 4 / 100);
  CHECK(false_pages <= comparisons * 4 / 100);
}

}  // namespace
}  // namespace symbolicate
