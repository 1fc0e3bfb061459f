#include "formats/profiles/perf/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "model/names/event_name.h"

namespace symbolicate::perf {
namespace {

bool is_clock(std::string_view spelling) {
  const std::string_view event = EventName(spelling).event;
  return event == "cpu-clock" || event == "task-clock";
}

/// Cycles that pass whatever the code does, and so not those of a stall.
bool is_cycles(std::string_view spelling) {
  const std::string event = to_lower(EventName(spelling).event);
  return (contains(event, "cycles") && !contains(event, "stall") && !contains(event, ".")) ||
         event.starts_with("cpu_clk_unhalted");
}

/// Whether one occurrence could be counted under both spellings of an event.
bool overlap(const EventName& a, const EventName& b) {
  const auto counts = [](const EventName& name, std::string_view level) {
    return contains(name.modifiers, level) ||
           name.modifiers.find_first_of("uk") == std::string_view::npos;
  };
  return (a.pmu == b.pmu || a.pmu.empty() || b.pmu.empty()) &&
         ((counts(a, "u") && counts(b, "u")) || (counts(a, "k") && counts(b, "k")));
}

Metric metric_of(const EventUse& use, std::string_view name) {
  const std::string_view event = EventName(use.spelling).event;
  const bool lacks_periods = use.samples > 0 && std::isnan(use.first_period);
  const bool is_time = is_clock(event) || event == "offcpu-time";
  return {std::string(name), std::string(lacks_periods ? "samples" : is_time ? "ns" : event)};
}

}  // namespace

Metrics::Metrics(Recording& recording, Tracker& tracker, std::span<const EventUse> uses)
    : recording_(recording), tracker_(tracker) {
  add_metrics(uses);
  choose_counted(uses);
}

/// The spellings of one event share a metric, unless that would count something twice.
void Metrics::add_metrics(std::span<const EventUse> uses) {
  constexpr std::size_t most_spellings = 16;
  std::map<std::string_view, MetricIndex> by_spelling{{"", {}}};
  std::map<std::string_view, std::vector<std::string_view>> spellings;
  auto& metrics = recording_.profile.metrics;
  for (const EventUse& use : uses) {
    const auto [entry, is_new] = by_spelling.try_emplace(use.spelling);
    if (is_new) {
      const EventName name(use.spelling);
      auto& others = spellings[name.event];
      if (others.size() == most_spellings ||
          std::ranges::any_of(others, [&](auto it) { return overlap(name, EventName(it)); })) {
        const bool is_taken = use.spelling == name.event;
        entry->second = metrics.add(metric_of(use, use.spelling + (is_taken ? ":uk" : "")));
      } else {
        entry->second =
            others.empty() ? metrics.add(metric_of(use, name.event)) : by_spelling[others.front()];
        others.emplace_back(use.spelling);
      }
    }
    events_.push_back({use.spelling, entry->second});
  }
}

void Metrics::choose_counted(std::span<const EventUse> uses) {
  std::map<MetricIndex, std::uint64_t> samples;
  std::uint64_t all_samples = 0;
  for (std::size_t event = 0; event < uses.size(); ++event) {
    samples[events_[event].metric] += uses[event].samples;
    all_samples += uses[event].samples;
  }
  if (all_samples == 0) {
    return;
  }
  const auto rank = [&](const EventUse& use) {
    return std::tuple(use.samples > 0, is_clock(use.spelling) || is_cycles(use.spelling),
                      samples[events_[static_cast<std::size_t>(&use - uses.data())].metric]);
  };
  const auto chosen = std::ranges::max_element(uses, {}, rank);
  counted_ = events_[static_cast<std::size_t>(chosen - uses.begin())].metric;
  if (!counted_) {
    return;
  }
  Profile& profile = recording_.profile;
  const bool by_clock = is_clock(chosen->spelling);
  if (!by_clock && !is_cycles(chosen->spelling)) {
    profile.meta.samples_measure_time = false;
    profile.default_metric = profile.metrics[counted_].name;
  } else if (chosen->first_period > 0) {
    profile.meta.cpu_delta_unit = by_clock ? "ns" : "variable CPU cycles";
    profile.meta.interval = by_clock ? chosen->first_period / 1e6 : 0;
  }
  if (samples[counted_] < all_samples) {
    recording_.note("several-events",
                    fmt::format("its {} samples are those of {}; the samples of other events ({}) "
                                "became markers, and each event is a metric",
                                samples[counted_], profile.metrics[counted_].name,
                                all_samples - samples[counted_]));
  }
}

std::size_t Metrics::add_sample(Index event, ThreadIndex thread, StackIndex stack, double time,
                                double period) {
  const auto& [spelling, metric] = events_[event];
  const bool is_counted = metric == counted_;
  if (!is_counted) {
    Thread& marked = recording_.profile.threads[thread];
    marked.markers.push_back({.start = time,
                              .data = R"({"type":"PerfEvent"})",
                              .name = marked.marker_strings.intern(spelling),
                              .cause = marked.causes.add({.stack = stack, .time = time})});
  }
  return tracker_.add(event::Sample{.thread = thread,
                                    .stack = stack,
                                    .time = time,
                                    .count = is_counted ? 1.0 : 0.0,
                                    .cpu = is_counted ? period : 0,
                                    .metric = metric,
                                    .value = std::isnan(period) ? 1 : period});
}

void Metrics::add_count(Index event, ThreadIndex thread, std::size_t row, double count) {
  if (const MetricIndex metric = events_[event].metric) {
    MetricColumn& column = recording_.profile.threads[thread].samples.column(metric);
    column.set(row, column[row] + count);
  }
}

}  // namespace symbolicate::perf
