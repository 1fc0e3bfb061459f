#pragma once

#include <string>
#include <vector>

#include "formats/profiles/chrome/trace_event.h"
#include "model/profile.h"

namespace symbolicate::chrome {

/// Makes markers of a trace's events, with their times still in microseconds. Page loads and user
/// timing get the markers that Firefox has for them, so that the same code cuts both.
class MarkerMaker {
 public:
  explicit MarkerMaker(Profile& profile);

  void add(const TraceEvent& event, ThreadIndex thread);
  /// Adds what takes more than one event: intervals, and page loads.
  void finish();

 private:
  struct Placed {
    TraceEvent event;
    ThreadIndex thread;
  };
  struct Load {
    Placed start;
    std::string url;
    double end = 0;
    bool is_committed = false;
  };

  void add_marker(const Placed& placed, MarkerPhase phase, double end, json::Value end_args = {});
  void add_intervals();
  void add_page_loads();
  void add_page_load(const Load& load, std::uint64_t tab);

  Profile& profile_;
  std::vector<Placed> edges_;       ///< Starts and ends of intervals.
  std::vector<Placed> navigation_;  ///< The steps of page loads.
  std::string payload_;
};

}  // namespace symbolicate::chrome
