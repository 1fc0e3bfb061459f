#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "model/profile.h"

namespace symbolicate {

inline constexpr double forever = std::numeric_limits<double>::infinity();

/// The times from `start` up to, but without, `end`. By default, all of them.
struct Span {
  double start = -forever;
  double end = forever;

  [[nodiscard]] double length() const { return end - start; }
};

/// A union of spans.
class TimeSet {
 public:
  TimeSet() = default;
  explicit TimeSet(Span span) : TimeSet(std::vector{span}) {}
  /// In any order; they may overlap, or be empty.
  explicit TimeSet(std::vector<Span> spans);

  /// In order, apart from each other, and none empty.
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] bool empty() const { return spans_.empty(); }
  /// From the first time to the last. The set must not be empty.
  [[nodiscard]] Span hull() const { return {spans_.front().start, spans_.back().end}; }
  /// A span of no length counts as its instant.
  [[nodiscard]] bool overlaps(Span span) const;
  [[nodiscard]] bool contains(double time) const { return overlaps({time, time}); }
  [[nodiscard]] TimeSet without(const TimeSet& other) const;
  [[nodiscard]] TimeSet intersection(const TimeSet& other) const { return without(without(other)); }

 private:
  std::vector<Span> spans_;
};

/// Calls `visit(index)` for each of `sets` that `span` overlaps. They are in order and apart, and
/// only a set that is alone may be empty.
template <typename Visit>
void for_each_overlapping(std::span<const TimeSet> sets, Span span, Visit visit) {
  auto set = std::ranges::partition_point(
      sets, [&](const TimeSet& it) { return it.empty() || it.hull().end <= span.start; });
  for (const auto first = set; set != sets.end() && (set == first || set->hull().start < span.end);
       ++set) {
    if (set->overlaps(span)) {
      visit(static_cast<std::size_t>(set - sets.begin()));
    }
  }
}

/// From a profile's first sample to the end of its last one; empty if it has none.
[[nodiscard]] TimeSet sampled_range(const Profile& profile);
/// The range that a profile says it shows, else that of its samples.
[[nodiscard]] TimeSet shown_range(const Profile& profile);
/// When a process was told not to sample.
[[nodiscard]] TimeSet pauses_of(const Profile& profile, ProcessIndex process);

}  // namespace symbolicate
