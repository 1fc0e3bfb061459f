#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicator/transforms/time_set.h"

// What a profile's markers say about the course of a test. Only the payloads of the few markers
// that matter are parsed. Each list is in time order, and is empty if the markers are on another
// clock than the samples.
namespace symbolicate {

struct Landmark {
  Span span{};
  std::string name{};      ///< A URL, or a test's own name; may be empty.
  ProcessIndex process{};  ///< That of its first marker.
};

/// Whether the marks that a page itself set, with `performance.mark()`, count.
enum class PageMarks { count, ignore };

[[nodiscard]] TimeSet times_of(const std::vector<Landmark>& landmarks);

/// The intervals that a test harness measured.
[[nodiscard]] std::vector<Landmark> measured_intervals(const Profile& profile,
                                                       PageMarks marks = PageMarks::count);
/// The intervals from each marker named `start` to the next one named `end`.
[[nodiscard]] std::vector<Landmark> intervals_between(const Profile& profile,
                                                      std::string_view start, std::string_view end);
/// Each top-level web page, from the start of its navigation until it was loaded and painted.
[[nodiscard]] std::vector<Landmark> page_loads(const Profile& profile);
/// `page_loads`, and the first sign of each page that has no load marker. That takes a look at
/// every sample and payload.
[[nodiscard]] std::vector<Landmark> page_visits(const Profile& profile);

/// Whether it is a top-level page, and not one of the browser's own.
[[nodiscard]] bool is_web_page(const Page& page);
/// The windows, of pages and their frames, that each process has loaded or, if it is a content
/// process, has run code for.
[[nodiscard]] std::set<std::pair<ProcessIndex, std::uint64_t>> windows_of_processes(
    const Profile& profile);

}  // namespace symbolicate
