#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/thread_budget.h"
#include "symbolicator/analyses/diff/page.h"
#include "symbolicator/analyses/diff/page_names.h"

namespace symbolicate {

/// Compares the runs of pages. Of each it keeps only the weights of its stacks.
class Comparer {
 public:
  /// One profile, boiled down.
  struct Digest {
    CallTree tree{};
    std::vector<std::pair<PageName, CallTree::Leaves>> pages{};
    double resolution = 1;  ///< What one sample weighs.
    LibraryNames system_libraries{};
  };

  /// Throws Error if its metric is not that of the others.
  void add(Side side, Digest digest);
  /// Fills in the pages, causes and functions, at `comparison.confidence`. Call it once.
  void compare(Comparison& comparison, ThreadBudget& budget);
  /// After `compare`: adds the mean run of `comparison.pages[page]` to `tree`, with the one before
  /// as its baseline.
  void add_tree_of(std::size_t page, CallTree& tree) const;

 private:
  struct PageRecord {
    PageName name;
    std::vector<CallTree::Leaves> runs{};
    double resolution = 0;
  };
  using Pages = std::map<PageId, PageRecord>;
  struct Pair {
    std::string name;
    const PageRecord* before;
    const PageRecord* after;
  };

  void pair_pages(Comparison& comparison);
  void identify_functions();

  CallTree tree_;
  LibraryNames system_libraries_;
  Pages before_, after_;
  std::vector<Pair> pairs_;
  std::vector<Index> function_of_name_;
  std::vector<ComparedFunction> functions_;  ///< By name.
};

}  // namespace symbolicate
