#pragma once

#include <string_view>

// The markers of a "marker-PID.txt", where Firefox lists what pages gave to `performance.measure`.
namespace symbolicate {

inline constexpr std::string_view measure_type = "Measure";
inline constexpr std::string_view measure_payload = R"({"type":"Measure"})";
inline constexpr std::string_view measure_schema =
    R"({"name":"Measure","display":["marker-chart","marker-table"],"data":[]})";

}  // namespace symbolicate
