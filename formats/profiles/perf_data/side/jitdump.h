#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes/stream.h"
#include "model/tracker/events.h"

namespace symbolicate::perf_data {

/// A "jit-PID.dump": the functions that a process compiled, and when.
struct JitDump {
  /// From `time` on, a function is at `start`.
  struct Load {
    std::uint64_t time = 0;
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::optional<std::uint64_t> moved_from{};
    Index function = 0;
  };
  struct Function {
    std::string_view name{};
    std::vector<event::JitLine> lines{};
  };

  /// Whether times are the processor's ticks, and not nanoseconds of CLOCK_MONOTONIC.
  bool counts_ticks = false;
  bool is_damaged = false;  ///< Before its end. A last record that is cut off is usual.
  std::vector<Load> loads{};
  std::vector<Function> functions{};
  StringTable text{};
};

/// Nothing if it does not begin like one.
[[nodiscard]] std::optional<JitDump> read_jitdump(Stream& stream);

}  // namespace symbolicate::perf_data
