#include "model/thread.h"

#include <algorithm>
#include <cmath>

namespace symbolicate {

void sort_by_time(Thread& thread) {
  thread.samples.sort();
  const auto time_of = [](const Marker& marker) {
    const double time = std::isnan(marker.end) ? marker.start : marker.end;
    return std::isnan(time) ? 0 : time;
  };
  if (!std::ranges::is_sorted(thread.markers, {}, time_of)) {
    std::ranges::stable_sort(thread.markers, {}, time_of);
  }
}

}  // namespace symbolicate
