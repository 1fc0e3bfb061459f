#include "symbolicator/transforms/landmarks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/json/document.h"
#include "base/text.h"
#include "formats/profiles/gecko/payload_mover.h"
#include "model/marker_file.h"
#include "model/window_finder.h"

namespace symbolicate {
namespace {

/// Calls `visit(thread, marker, name)` for each marker whose name is `wanted`.
template <typename Wanted, typename Visit>
void for_each_marker(const Profile& profile, Wanted wanted, Visit visit) {
  if (!profile.meta.has_times || !profile.meta.markers_share_clock) {
    return;
  }
  enum class Verdict : std::uint8_t { unasked, yes, no };
  for (const Thread& thread : profile.threads) {
    IndexedVector<MarkerStringIndex, Verdict> verdicts(thread.marker_strings.size());
    for (const Marker& marker : thread.markers) {
      if (!marker.name) {
        continue;
      }
      Verdict& verdict = verdicts[marker.name];
      if (verdict == Verdict::unasked) {
        verdict = wanted(thread.marker_strings[marker.name]) ? Verdict::yes : Verdict::no;
      }
      if (verdict == Verdict::yes) {
        visit(thread, marker, thread.marker_strings[marker.name]);
      }
    }
  }
}

/// The `name` in a payload, which newer profiles give as an index into the thread's strings.
std::string marker_text(const Thread& thread, const Marker& marker) {
  const json::Value name = json::Value(marker.data)["name"];
  const auto index = name.unsigned_integer();
  return index && *index < thread.marker_strings.size()
             ? std::string(thread.marker_strings[MarkerStringIndex(*index)])
             : name.text();
}

std::vector<Landmark> in_order(std::vector<Landmark> landmarks) {
  std::erase_if(landmarks, [](const Landmark& it) { return !(it.span.start <= it.span.end); });
  std::ranges::stable_sort(landmarks, {}, [](const Landmark& it) { return it.span.start; });
  return landmarks;
}

/// Where an interval may begin or end.
struct Edge {
  double time;
  bool opens;
  bool closes;
  ProcessIndex process{};
};

/// An end that comes first runs from the beginning, and a start that comes last runs to the end.
void pair_edges(std::vector<Edge> edges, const std::string& name, std::vector<Landmark>& out) {
  std::erase_if(edges, [](Edge edge) { return std::isnan(edge.time); });
  std::ranges::stable_sort(edges, {}, &Edge::time);
  bool is_open = !edges.empty() && !edges.front().opens;
  Edge start{-forever, true, false};
  for (const Edge edge : edges) {
    if (is_open && edge.closes) {
      out.push_back({{start.time, edge.time}, name, start.process});
      is_open = false;
    } else if (!is_open && edge.opens) {
      start = edge;
      is_open = true;
    }
  }
  if (is_open) {
    out.push_back({{start.time, forever}, name, start.process});
  }
}

/// Talos marks a subtest with an interval, and names it in an instant at about its start.
void name_subtests(std::vector<Landmark>& subtests, const std::map<double, std::string>& urls) {
  double earliest = -forever;
  for (Landmark& subtest : subtests) {
    const auto url = urls.lower_bound(earliest);
    if (url != urls.end() && url->first < subtest.span.end) {
      const auto later = urls.upper_bound(subtest.span.start);
      subtest.name = (url->first <= subtest.span.start ? std::prev(later) : url)->second;
    }
    earliest = subtest.span.end;
  }
}

/// Those intervals of marker files that lie within no other.
std::vector<Landmark> outermost_measures(const Profile& profile) {
  std::vector<Landmark> measures;
  if (std::ranges::count(profile.meta.marker_schemas, measure_type, &MarkerSchema::name) == 0) {
    return measures;
  }
  for_each_marker(
      profile, [](std::string_view) { return true; },
      [&](const Thread&, const Marker& marker, std::string_view name) {
        if (marker.phase == MarkerPhase::interval &&
            json::Value(marker.data)["type"].text() == measure_type) {
          measures.push_back({{marker.start, marker.end}, std::string(name)});
        }
      });
  std::ranges::stable_sort(measures, std::greater{},
                           [](const Landmark& it) { return it.span.end; });
  std::vector<Landmark> outermost;
  for (Landmark& measure : in_order(std::move(measures))) {
    if (outermost.empty() || measure.span.end > outermost.back().span.end) {
      outermost.push_back(std::move(measure));
    }
  }
  return outermost;
}

std::map<std::uint64_t, const Page*> pages_by_id(const Profile& profile) {
  std::map<std::uint64_t, const Page*> pages;
  for (const Page& page : profile.pages) {
    pages[page.inner_window_id] = &page;
  }
  return pages;
}

/// When each window is first seen in a marker or a sample.
std::map<std::uint64_t, double> first_signs(const Profile& profile) {
  std::map<std::uint64_t, double> first;
  const auto see = [&](std::uint64_t window, double time) {
    if (window != 0 && !std::isnan(time)) {
      double& earliest = first.try_emplace(window, time).first->second;
      earliest = std::min(earliest, time);
    }
  };
  for_each_marker(
      profile, [](std::string_view) { return true; },
      [&](const Thread&, const Marker& marker, std::string_view) {
        see(gecko::window_of(marker.data), std::fmin(marker.start, marker.end));
      });
  const auto users = threads_by_stack_table(profile);
  for (const StackTableIndex index : users.indices()) {
    const StackTable& table = profile.stack_tables[index];
    IndexedVector<StackIndex, std::uint64_t> windows;
    for (const StackRow& row : table.stacks) {
      const std::uint64_t own = table.frames[row.frame].inner_window_id;
      windows.push_back(own != 0 || !row.prefix ? own : windows[row.prefix]);
    }
    for (const ThreadIndex thread : users[index]) {
      const Samples& samples = profile.threads[thread].samples;
      for (std::size_t row = 0; row < samples.size(); ++row) {
        if (samples.stack[row]) {
          see(windows[samples.stack[row]], samples.time[row]);
        }
      }
    }
  }
  return first;
}

}  // namespace

bool is_web_page(const Page& page) {
  const auto has_scheme = [&](std::string_view scheme) { return page.url.starts_with(scheme); };
  static constexpr std::string_view browser_own[] = {
      "about:", "chrome:", "moz-extension:", "resource:"};
  const bool is_blank = page.url.empty() || page.url == "data:,";  // ChromeDriver starts on that.
  return page.embedder_inner_window_id == 0 && !is_blank &&
         std::ranges::none_of(browser_own, has_scheme);
}

std::set<std::pair<ProcessIndex, std::uint64_t>> windows_of_processes(const Profile& profile) {
  std::set<std::pair<ProcessIndex, std::uint64_t>> windows;
  for_each_marker(
      profile, [](std::string_view name) { return name == "DocumentLoad"; },
      [&](const Thread& thread, const Marker& marker, std::string_view) {
        windows.emplace(thread.process, gecko::window_of(marker.data));
      });
  WindowFinder finder;
  for (const Thread& thread : profile.threads) {
    if (profile.processes[thread.process].type == "tab") {
      for (StackIndex last; const StackIndex stack : thread.samples.stack) {
        if (stack != std::exchange(last, stack)) {  // Most samples repeat the one before.
          finder.add(profile.stacks_of(thread), stack);
        }
      }
      for (const std::uint64_t window : finder.take()) {
        windows.emplace(thread.process, window);
      }
    }
  }
  return windows;
}

TimeSet times_of(const std::vector<Landmark>& landmarks) {
  std::vector<Span> spans(landmarks.size());
  std::ranges::transform(landmarks, spans.begin(), &Landmark::span);
  return TimeSet(std::move(spans));
}

std::vector<Landmark> measured_intervals(const Profile& profile, PageMarks marks) {
  static constexpr std::string_view start_of = "Start of test ";
  static constexpr std::string_view end_of = "End of test ";
  std::vector<Landmark> intervals;
  std::map<double, std::string> urls;
  std::map<std::string, std::vector<Edge>> edges;
  const auto wanted = [&](std::string_view name) {
    return (name == "UserTiming" && marks == PageMarks::count) || name == "Talos" ||
           name.starts_with(start_of) || name.starts_with(end_of) ||
           contains(name, "MEASUREMENT_START") || contains(name, "MEASUREMENT_STOP");
  };
  const auto visit = [&](const Thread& thread, const Marker& marker, std::string_view name) {
    const double time = std::fmin(marker.start, marker.end);
    if (name == "Talos") {
      const std::string text = marker_text(thread, marker);
      std::string_view url = text;
      if (marker.phase == MarkerPhase::interval) {
        intervals.push_back({{marker.start, marker.end}, text});
      } else if (consume_prefix(url, "Starting to load URI ") && !std::isnan(time)) {
        urls[time] = url;
      }
    } else if (const bool opens = consume_prefix(name, start_of);
               opens || consume_prefix(name, end_of)) {
      const auto test = consume_prefix(name, "\"") ? name.substr(0, name.rfind('"')) : name;
      edges[std::string(test)].push_back({time, opens, !opens});
    } else {
      const std::string own =
          name == "UserTiming" ? marker_text(thread, marker) : std::string(name);
      const bool starts = contains(own, "MEASUREMENT_START");
      if ((starts || contains(own, "MEASUREMENT_STOP")) &&
          (name != "UserTiming" || marker.phase == MarkerPhase::instant)) {
        edges[""].push_back({time, starts, !starts, thread.process});
      }
    }
  };
  for_each_marker(profile, wanted, visit);
  intervals = in_order(std::move(intervals));
  name_subtests(intervals, urls);
  for (auto& [test, own] : edges) {
    pair_edges(std::move(own), test, intervals);
  }
  return intervals.empty() ? outermost_measures(profile) : in_order(std::move(intervals));
}

std::vector<Landmark> intervals_between(const Profile& profile, std::string_view start,
                                        std::string_view end) {
  std::vector<Edge> edges;
  const auto wanted = [&](std::string_view name) {
    return name == start || name == end || name == "UserTiming";
  };
  const auto visit = [&](const Thread& thread, const Marker& marker, std::string_view name) {
    // What a page names in performance.mark() or measure() is in the payload.
    const std::string own = name == "UserTiming" ? marker_text(thread, marker) : std::string(name);
    const bool opens = name == start || own == start;
    const bool closes = name == end || own == end;
    if (marker.phase == MarkerPhase::instant && (opens || closes)) {
      edges.push_back({marker.start, opens, closes});
      return;
    }
    if (opens) {
      edges.push_back({marker.start, true, false});
    }
    if (closes) {
      edges.push_back({marker.end, false, true});
    }
  };
  for_each_marker(profile, wanted, visit);
  std::vector<Landmark> intervals;
  pair_edges(std::move(edges), "", intervals);
  return intervals;
}

std::vector<Landmark> page_loads(const Profile& profile) {
  const auto pages = pages_by_id(profile);
  std::vector<Landmark> loads;
  std::map<std::uint64_t, std::size_t> load_of_window;
  const auto wanted = [](std::string_view name) {
    return name == "DocumentLoad" || name == "FirstContentfulPaint";
  };
  const auto visit = [&](const Thread& thread, const Marker& marker, std::string_view) {
    const Span span{std::fmin(marker.start, marker.end), std::fmax(marker.start, marker.end)};
    if (const auto page = pages.find(gecko::window_of(marker.data)); page == pages.end()) {
      // Old profiles list no pages, and a full buffer loses them.
      const std::string text = marker_text(thread, marker);
      std::string_view rest = text;
      if (consume_prefix(rest, "Document ")) {
        const Page named{.url = std::string(take_until(rest, ' '))};
        if (is_web_page(named)) {
          loads.push_back({span, named.url, thread.process});
        }
      }
    } else if (is_web_page(*page->second)) {
      const auto [entry, is_new] = load_of_window.try_emplace(page->first, loads.size());
      if (is_new) {
        loads.push_back({span, page->second->url, thread.process});
      }
      Span& load = loads[entry->second].span;
      load = {std::fmin(load.start, span.start), std::fmax(load.end, span.end)};
    }
  };
  for_each_marker(profile, wanted, visit);
  return in_order(std::move(loads));
}

std::vector<Landmark> page_visits(const Profile& profile) {
  std::vector<Landmark> visits = page_loads(profile);
  // The blank document that a load starts with may be listed under the same URL.
  std::set<std::string> loaded;
  for (const Landmark& load : visits) {
    loaded.insert(load.name);
  }
  auto pages = pages_by_id(profile);
  std::erase_if(pages, [&](const auto& entry) {
    return !is_web_page(*entry.second) || loaded.contains(entry.second->url);
  });
  if (!pages.empty() && profile.meta.has_times) {
    for (const auto& [window, time] : first_signs(profile)) {
      if (const auto page = pages.find(window); page != pages.end()) {
        visits.push_back({{time, time}, page->second->url});
      }
    }
  }
  return in_order(std::move(visits));
}

}  // namespace symbolicate
