#include "symbolicator/transforms/time_set.h"

#include <algorithm>
#include <cmath>

namespace symbolicate {

TimeSet::TimeSet(std::vector<Span> spans) {
  std::erase_if(spans, [](Span span) { return !(span.start < span.end); });
  std::sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.start < b.start; });
  for (const Span span : spans) {
    if (!spans_.empty() && span.start <= spans_.back().end) {
      spans_.back().end = std::max(spans_.back().end, span.end);
    } else {
      spans_.push_back(span);
    }
  }
}

bool TimeSet::overlaps(Span span) const {
  const auto next = std::partition_point(spans_.begin(), spans_.end(),
                                         [&](Span own) { return own.end <= span.start; });
  return next != spans_.end() && (next->start < span.end || next->start <= span.start);
}

TimeSet TimeSet::without(const TimeSet& other) const {
  std::vector<Span> left;
  for (Span span : spans_) {
    auto cut = std::partition_point(other.spans_.begin(), other.spans_.end(),
                                    [&](Span gone) { return gone.end <= span.start; });
    for (; cut != other.spans_.end() && cut->start < span.end; ++cut) {
      left.push_back({span.start, cut->start});
      span.start = cut->end;
    }
    left.push_back(span);
  }
  return TimeSet(std::move(left));
}

TimeSet sampled_range(const Profile& profile) {
  Span range{forever, -forever};
  for (const Thread& thread : profile.threads) {
    if (const auto& times = thread.samples.time; !times.empty()) {
      range = {std::min(range.start, times.front()),
               std::max(range.end, times.back() + profile.meta.interval)};
    }
  }
  return TimeSet(range);
}

TimeSet shown_range(const Profile& profile) {
  const TimeSet stated(Span{profile.meta.profiling_start, profile.meta.profiling_end});
  return stated.empty() ? sampled_range(profile) : stated;
}

TimeSet pauses_of(const Profile& profile, ProcessIndex process) {
  std::vector<Span> spans;
  const auto add = [&](const PausedRange& pause) {
    spans.push_back({std::fmax(pause.start, -forever), std::fmin(pause.end, forever)});
  };
  std::ranges::for_each(profile.processes[process].paused, add);
  // A harness pauses the parent, which passes that on; a child does not always record it.
  if (profile.processes[process].type != "default" && profile.processes.front().type == "default") {
    for (const PausedRange& pause : profile.processes.front().paused) {
      if (pause.reason != "collecting") {
        add(pause);
      }
    }
  }
  return TimeSet(std::move(spans));
}

}  // namespace symbolicate
