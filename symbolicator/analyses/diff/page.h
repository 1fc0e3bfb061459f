#pragma once

#include <span>
#include <vector>

#include "symbolicator/analyses/diff/origin.h"
#include "symbolicator/analyses/diff/statistics.h"

namespace symbolicate {

/// A function of a comparison. Its name is the same on both sides.
struct ComparedFunction {
  NameTable::Entry entry{};
  Origin origin = Origin::unknown;
  bool waits = false;
};

/// The runs of one page on both sides, in one call tree of functions, with their tests.
class PageRuns {
 public:
  /// In depth-first order, so that its callees are the nodes from it up to `end`.
  struct Node {
    Index parent = no_index;
    Index function = no_index;  ///< In `functions()`.
    Index end = 0;
    bool is_outermost = true;  ///< No caller is the same function.
    double rise = 0;           ///< Of the mean of its own weight.
  };
  /// A test of one quantity.
  struct Test {
    Shift shift{};
    double risk = 0;

    [[nodiscard]] bool rose() const { return shift.rose(risk); }
  };
  struct Function : ComparedFunction {
    Index id = no_index;  ///< In the whole comparison.
    Test self{}, total{};
    std::vector<Index> nodes{};
  };
  struct Source {
    const CallTree& tree;
    std::span<const Index> function_of_name;
    std::span<const ComparedFunction> functions;
    std::span<const CallTree::Leaves> before, after;
    double resolution;
  };

  /// `risk` is the chance of a false alarm among its self times, and again among its total times.
  PageRuns(const Source& source, double risk);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  [[nodiscard]] const Function& function_at(Index node) const {
    return functions_[nodes_[node].function];
  }
  [[nodiscard]] const Noise& noise() const { return noise_; }
  [[nodiscard]] Series zeros() const { return Series(runs_); }
  /// Adds a node's own weight in each run.
  void add_to(Series& sums, Index node) const;
  [[nodiscard]] Runs runs_of(const Series& values) const;

  /// Calls `visit(node)` once for each node that has the function on its stack.
  template <typename Visit>
  void for_each_node_under(Index function, Visit visit) const {
    for (const Index call : functions_[function].nodes) {
      for (Index node = call; nodes_[call].is_outermost && node < nodes_[call].end; ++node) {
        visit(node);
      }
    }
  }

 private:
  struct Weight {
    Index run;
    double value;
  };

  void build_tree(const Source& source);
  void test_functions(double risk);

  std::size_t runs_before_;
  std::size_t runs_;
  Noise noise_;
  std::vector<Node> nodes_;
  std::vector<std::vector<Weight>> weights_;  ///< By node.
  std::vector<Function> functions_;
};

/// A weighted Bonferroni correction: each quantity gets a part of the risk in proportion to its
/// size, so that thousands of tiny functions do not blunt the test of the few that matter. Half of
/// the risk is kept for the user's own scripts, or else for their own code.
class RiskShares {
 public:
  void add(Origin origin, double size);
  [[nodiscard]] double share(Origin origin, double size) const;

 private:
  double all_ = 0, scripts_ = 0, code_ = 0;
};

}  // namespace symbolicate
