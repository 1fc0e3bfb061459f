#pragma once

#include <vector>

#include "model/builder.h"
#include "symbolicator/transforms/payloads.h"
#include "symbolicator/transforms/time_set.h"

namespace symbolicate {

/// Copies parts of threads from one profile into another, with only the stacks, frames, symbols,
/// strings and libraries that those parts use. The copies do not refer to the source.
class CompactCopier {
 public:
  /// Libraries go to `libraries`, and categories that `meta` lacks are added to it.
  CompactCopier(const Profile& from, Meta& meta, LibraryList& libraries, double time_shift = 0);

  /// Appends to `to` the samples and allocations within `times`, and the markers that overlap it.
  void copy(const Thread& from, const TimeSet& times, ThreadBuilder& to);

 private:
  class ThreadCopy;
  struct CategoryPlace {
    Index index;
    std::vector<Index> subcategories;
  };

  const Profile& from_;
  LibraryList& libraries_;
  double time_shift_;
  PayloadMover payloads_;
  std::vector<Index> library_places_;
  std::vector<CategoryPlace> category_places_;
};

/// A thread's names and lifetime, without its tables.
[[nodiscard]] Thread empty_copy(const Thread& thread);

}  // namespace symbolicate
