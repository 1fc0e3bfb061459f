#include "model/weigher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "model/names/event_name.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Cycles have no fixed length; as in the Firefox Profiler, the busiest sample counts as 100%.
double peak_cycles_per_millisecond(const Profile& profile) {
  double peak = 0;
  for (const Thread& thread : profile.threads) {
    const Samples& samples = thread.samples;
    for (std::size_t row = 1; row < samples.cpu_delta.size(); ++row) {
      const double elapsed = samples.time[row] - samples.time[row - 1];
      peak = std::fmax(peak, samples.cpu_delta[row] / std::max(elapsed, profile.meta.interval));
    }
  }
  return peak;
}

/// 0 if the profile has no CPU times.
double cpu_units_per_millisecond(const Profile& profile) {
  const std::string& unit = profile.meta.cpu_delta_unit;
  if (unit.empty()) {
    return 0;
  }
  return unit == "ns" ? 1e6 : (unit == "µs" ? 1e3 : peak_cycles_per_millisecond(profile));
}

/// In milliseconds. One stack says nothing of where the CPU time of a hole before it went.
double most_cpu_of(const Samples& samples, std::size_t row, double interval) {
  constexpr double longest_gap_intervals = 20;
  const double span = interval * std::max(1.0, samples.count_at(row));
  const bool follows_hole =
      row == 0 || samples.time[row] - samples.time[row - 1] > longest_gap_intervals * span;
  return follows_hole && !samples.cpu_is_settled ? span : std::numeric_limits<double>::infinity();
}

Metric as_shown(const Metric& stored) {
  return {stored.name, milliseconds_per(stored.unit) ? "ms" : stored.unit};
}

MetricIndex stored_as(const Profile& profile, const Metric& shown) {
  for (const MetricIndex index : profile.metrics.indices()) {
    if (as_shown(profile.metrics[index]) == shown) {
      return index;
    }
  }
  return {};
}

Metric required_metric(const Profile& profile, std::string_view name) {
  if (auto metric = find_metric(profile, name)) {
    return std::move(*metric);
  }
  std::string known;
  for (const Metric& metric : metrics_of(profile)) {
    known += (known.empty() ? "" : ", ") + metric.name;
  }
  throw Error("it has no metric \"" + std::string(name) + "\", only " + known);
}

}  // namespace

std::optional<double> milliseconds_per(std::string_view unit) {
  static constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"ns", 1e-6},
                                                                             {"nanoseconds", 1e-6},
                                                                             {"µs", 1e-3},
                                                                             {"us", 1e-3},
                                                                             {"microseconds", 1e-3},
                                                                             {"ms", 1},
                                                                             {"milliseconds", 1},
                                                                             {"s", 1e3},
                                                                             {"seconds", 1e3}}};
  for (const auto& [name, milliseconds] : units) {
    if (name == unit) {
      return milliseconds;
    }
  }
  return std::nullopt;
}

std::vector<Metric> metrics_of(const Profile& profile) {
  std::vector<Metric> metrics;
  const auto add_if = [&](const Metric& metric, const auto& thread_has_it) {
    if (std::ranges::find(metrics, metric.name, &Metric::name) == metrics.end() &&
        std::ranges::any_of(profile.threads, thread_has_it)) {
      metrics.push_back(metric);
    }
  };
  const auto derived = [](std::string_view name, const char* unit) {
    return Metric{std::string(name), unit};
  };
  for (const MetricIndex index : profile.metrics.indices()) {
    add_if(as_shown(profile.metrics[index]),
           [&](const Thread& it) { return it.samples.find(index) != nullptr; });
  }
  add_if(derived(derived_metric::time, "ms"), [&](const Thread& it) {
    return profile.meta.samples_measure_time && it.samples.find(count_metric) != nullptr;
  });
  add_if(derived(derived_metric::cpu, "ms"), [&](const Thread& it) {
    return !profile.meta.cpu_delta_unit.empty() && !it.samples.cpu_delta.empty();
  });
  add_if(derived(derived_metric::js_allocations, "bytes"),
         [](const Thread& it) { return !it.js_allocations.empty(); });
  add_if(derived(derived_metric::native_allocations, "bytes"),
         [](const Thread& it) { return !it.native_allocations.empty(); });
  add_if(derived(derived_metric::native_retained, "bytes"), [](const Thread& it) {
    return !it.native_allocations.empty() && !it.native_allocations.front().memory_address.empty();
  });
  return metrics;
}

std::optional<Metric> find_metric(const Profile& profile, std::string_view name) {
  const std::vector<Metric> metrics = metrics_of(profile);
  const auto found =
      std::ranges::find(metrics, name.empty() ? profile.default_metric : name, &Metric::name);
  if (found != metrics.end()) {
    return *found;
  }
  if (name.empty()) {  // The threads that had the default were not selected.
    return metrics.empty() ? profile.metrics[count_metric] : metrics.front();
  }
  if (const std::string_view event = EventName(name).event; !event.empty() && event != name) {
    return find_metric(profile, event);  // As perf spells it, with its modifiers.
  }
  if (name == derived_metric::cpu && metrics.size() == 1 && metrics.front().name == "samples") {
    return metrics.front();  // Folded stacks do not say how long a sample is.
  }
  return name == derived_metric::cpu ? find_metric(profile, derived_metric::time) : std::nullopt;
}

void settle_cpu_times(Profile& profile) {
  const double units = cpu_units_per_millisecond(profile);
  for (Thread& thread : profile.threads) {
    Samples& samples = thread.samples;
    for (std::size_t row = 0; units > 0 && row < samples.cpu_delta.size(); ++row) {
      samples.cpu_delta[row] =
          std::min(samples.cpu_delta[row],
                   std::round(units * most_cpu_of(samples, row, profile.meta.interval)));
    }
    samples.cpu_is_settled = true;
  }
}

Weigher::Weigher(const Profile& profile, std::string_view name)
    : profile_(profile),
      metric_(required_metric(profile, name)),
      stored_(stored_as(profile, metric_)),
      stored_time_(stored_as(profile, {std::string(derived_metric::time), "ms"})) {
  if (metric_.name == derived_metric::cpu) {
    cpu_units_per_millisecond_ = cpu_units_per_millisecond(profile);
  }
}

Weigher::Weights Weigher::self_weights(const Thread& thread) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return self_weights(thread, -infinity, infinity);
}

Weigher::Weights Weigher::self_weights(const Thread& thread, double start, double end) {
  const std::vector<double>& times = thread.samples.time;
  const auto row_at = [&](double time) {
    return static_cast<std::size_t>(std::ranges::lower_bound(times, time) - times.begin());
  };
  start_ = start;
  end_ = end;
  first_row_ = row_at(start);
  end_row_ = std::isinf(end) ? times.size() : row_at(end);
  sums_.clear();
  const double factor = add_thread(thread);
  Weights weights;
  weights.reserve(sums_.entries().size());
  for (const auto& [stack, sum] : sums_.entries()) {
    if (sum != 0) {
      weights.emplace_back(stack, sum * factor);
    }
  }
  std::sort(weights.begin(), weights.end());
  return weights;
}

double Weigher::add_thread(const Thread& thread) {
  const Samples& samples = thread.samples;
  const auto add_stored = [&](const MetricColumn& column) {
    add_column(samples, column);
    return milliseconds_per(profile_.metrics[column.metric].unit).value_or(1);
  };
  if (const MetricColumn* const column = samples.find(stored_)) {
    return add_stored(*column);
  }
  if (metric_.unit == "bytes") {
    if (metric_.name == derived_metric::js_allocations) {
      add_allocations(thread.js_allocations);
    } else if (metric_.name == derived_metric::native_allocations) {
      add_allocations(thread.native_allocations);
    } else if (metric_.name == derived_metric::native_retained) {
      add_retained(thread.native_allocations);
    }
  } else if (cpu_units_per_millisecond_ > 0 && !samples.cpu_delta.empty()) {
    add_cpu(samples);
  } else if (metric_.unit == "ms" &&
             (metric_.name == derived_metric::time || metric_.name == derived_metric::cpu)) {
    if (const MetricColumn* const times = samples.find(stored_time_)) {
      return add_stored(*times);
    }
    if (const MetricColumn* const counts = samples.find(count_metric);
        counts != nullptr && profile_.meta.samples_measure_time) {
      add_column(samples, *counts);
      return profile_.meta.interval;
    }
  }
  return 1;
}

void Weigher::add_column(const Samples& samples, const MetricColumn& column) {
  for (std::size_t row = first_row_; row < end_row_; ++row) {
    if (samples.stack[row]) {
      sums_[samples.stack[row]] += column[row];
    }
  }
}

void Weigher::add_cpu(const Samples& samples) {
  for (std::size_t row = first_row_; row < end_row_; ++row) {
    if (samples.stack[row]) {
      const double used = std::fmax(0, samples.cpu_delta[row] / cpu_units_per_millisecond_);
      sums_[samples.stack[row]] +=
          std::min(used, most_cpu_of(samples, row, profile_.meta.interval));
    }
  }
}

bool Weigher::is_due(const Allocation& allocation) const {
  return allocation.stack && allocation.bytes > 0 && !(allocation.time < start_) &&
         !(allocation.time >= end_);
}

/// Gecko records a deallocation as an allocation of fewer than no bytes.
void Weigher::add_allocations(const std::vector<Allocation>& allocations) {
  for (const Allocation& allocation : allocations) {
    if (is_due(allocation)) {
      sums_[allocation.stack] += allocation.bytes;
    }
  }
}

void Weigher::add_retained(const std::vector<Allocation>& allocations) {
  std::unordered_map<std::string_view, bool> is_freed_later;
  for (auto row = allocations.rbegin(); row != allocations.rend(); ++row) {
    const bool is_freed = std::exchange(is_freed_later[row->memory_address], row->bytes < 0);
    if (is_due(*row) && !is_freed) {
      sums_[row->stack] += row->bytes;
    }
  }
}

}  // namespace symbolicate
