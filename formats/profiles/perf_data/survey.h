#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "formats/profiles/perf/metrics.h"
#include "formats/profiles/perf_data/file/container.h"

namespace symbolicate::perf_data {

/// Where a record belongs among the others: its time or, where times cannot tell, a number that
/// rises through the file and stays close to them.
using Order = std::uint64_t;

/// How to turn the processor's time stamp counter into perf's own clock.
struct TickScale {
  std::uint64_t shift = 0;
  std::uint64_t factor = 0;
  std::uint64_t zero = 0;
};

/// What a first reading learns. A recording names its modules and events only at its end, and has
/// each processor's records apart, so no sample can be placed before all of it has been seen.
struct Survey {
  /// A record that changes the processes, the threads or their mappings.
  struct Change {
    Order order = 0;
    Record record{};
  };

  Attributes attributes{};
  Features features{};
  bool is_simpleperf = false;
  std::string kallsyms{};  ///< As simpleperf copied it.
  std::optional<TickScale> tick_scale{};

  std::vector<Change> changes{};  ///< In the file's order.
  TextArena change_bytes{};
  /// Of each record for which `is_observation` holds, in the file's order.
  std::vector<Order> observations{};

  std::vector<perf::EventUse> events{};  ///< By attribute.
  std::unordered_set<event::Id> sampled_pids{};
  std::unordered_map<event::Id, std::size_t> samples_by_tid{};
  std::optional<std::uint64_t> first_time{};  ///< Of the samples; none if they have no times.
  std::uint64_t last_time = 0;
  bool has_switches = false;
  bool has_kernel_samples = false;
  std::vector<Warning> warnings{};

  /// Whether times are those of CLOCK_MONOTONIC, as in jitdumps and marker files.
  [[nodiscard]] bool has_monotonic_clock() const;
  /// A time as the profile has it: after the first sample.
  [[nodiscard]] double milliseconds(std::uint64_t time) const {
    return static_cast<double>(static_cast<std::int64_t>(time - first_time.value_or(0))) / 1e6;
  }
};

/// A sample or a context switch. There are too many to keep, so a second reading takes them in.
[[nodiscard]] bool is_observation(const Record& record);

[[nodiscard]] Survey survey(const Container& container);

}  // namespace symbolicate::perf_data
