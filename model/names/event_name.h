#pragma once

#include <string_view>

namespace symbolicate {

/// The parts of an event as perf spells it: "cycles:Pu", "cpu_core/cycles,period=9/Pu".
struct EventName {
  explicit EventName(std::string_view spelling);

  std::string_view event{};  ///< What is counted, and so the name of its metric: "cycles".
  std::string_view pmu{};    ///< The unit that counts it; on a hybrid processor, a kind of core.
  std::string_view modifiers{};  ///< "Pu".
};

}  // namespace symbolicate
