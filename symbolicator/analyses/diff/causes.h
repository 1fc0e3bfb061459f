#pragma once

#include <vector>

#include "symbolicator/analyses/diff/page.h"

namespace symbolicate {

/// A function, and the samples that it answers for. No sample has two culprits.
struct Culprit {
  Index function = no_index;
  double risk = 0;
  std::vector<Index> nodes{};  ///< Rising.
  Series values{};             ///< Their sum in each run.
};

/// The functions in which the significant rises of a page concentrate.
[[nodiscard]] std::vector<Culprit> find_culprits(const PageRuns& page);

/// With its path, its caller and what grew below it; without the page's name.
[[nodiscard]] Cause explain(const PageRuns& page, const Culprit& culprit);

}  // namespace symbolicate
