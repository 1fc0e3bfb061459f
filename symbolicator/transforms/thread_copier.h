#pragma once

#include <map>
#include <span>
#include <vector>

#include "formats/profiles/gecko/payload_mover.h"
#include "model/copier.h"
#include "symbolicator/transforms/time_set.h"

namespace symbolicate {

/// Some of a thread's markers and allocations, by row.
struct EventRows {
  std::vector<Index> markers{}, js_allocations{}, native_allocations{};
};

/// For each of `sets`, which are in order and apart: the markers that overlap it, and the
/// allocations within it.
[[nodiscard]] std::vector<EventRows> events_within(const Thread& thread,
                                                   std::span<const TimeSet> sets);

/// Copies parts of threads from one profile into another, with only the stacks, functions and
/// libraries that those parts use. The copies do not refer to the source.
class ThreadCopier {
 public:
  ThreadCopier(const Profile& from, CopyTarget& to, const gecko::MarkerChanges& changes = {});

  /// Appends to `to` the samples and allocations within `times`, and the markers that overlap it.
  /// Their stacks go to `stacks`, which must be the same for threads that share a stack table.
  void copy(const Thread& from, const TimeSet& times, Thread& to, StackTableBuilder& stacks);
  /// The same, where the events within `times` are known.
  void copy(const Thread& from, const TimeSet& times, const EventRows& events, Thread& to,
            StackTableBuilder& stacks);

 private:
  class OneThread;

  const Profile& from_;
  double time_shift_;
  Renumbering renumbering_;
  gecko::PayloadMover payloads_;
  std::map<StackTableIndex, StackCopier> stack_copiers_;
};

/// A thread's names and lifetime, without samples or markers.
[[nodiscard]] Thread empty_copy(const Thread& thread);

}  // namespace symbolicate
