#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/call_tree.h"
#include "symbolicator/analyses/statistics.h"

namespace symbolicate {

enum class Side { before, after };

/// Compares the runs of pages, of which it keeps only sums.
class Comparer {
 public:
  /// `costs` are in milliseconds. The tree is needed only for `add_tree_of`.
  void add_run(Side side, const std::string& page, const Costs& costs, double interval,
               const CallTree& tree = {});

  /// Fills in the pages and functions, and reports the pages that have no counterpart.
  void compare(Comparison& comparison) const;
  /// Adds the mean run of `comparison.pages[page]` to `tree`, with the one before as its baseline.
  void add_tree_of(std::size_t page, CallTree& tree) const;

 private:
  struct Runs {
    struct Function {
      Moments self, total;
    };
    Repeats repeats;
    Moments total;
    StringTable names;
    std::vector<Function> functions;
    CallTree tree;
  };
  struct Pair {
    std::string name;
    const Runs& before;
    const Runs& after;
  };
  class Functions;

  [[nodiscard]] std::vector<Pair> pairs() const;

  std::map<std::string, Runs> before_, after_;
};

}  // namespace symbolicate
