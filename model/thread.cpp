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
  // Nearly all are in order, so only those that come late are sorted, and then merged in.
  auto& markers = thread.markers;
  std::vector<Marker> late;
  std::size_t kept = 0;
  for (const Marker& marker : markers) {
    if (kept > 0 && time_of(marker) < time_of(markers[kept - 1])) {
      late.push_back(marker);
    } else {
      markers[kept++] = marker;
    }
  }
  std::ranges::stable_sort(late, {}, time_of);
  for (std::size_t place = markers.size(); !late.empty();) {
    if (kept > 0 && time_of(late.back()) < time_of(markers[kept - 1])) {
      markers[--place] = markers[--kept];
    } else {
      markers[--place] = late.back();
      late.pop_back();
    }
  }
}

}  // namespace symbolicate
