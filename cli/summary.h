#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "symbolicate/stacks.h"

namespace symbolicate::cli {

enum class Detail : std::uint8_t { errors, usual, all };

/// A report as lines for a person: what to act on, worst first.
[[nodiscard]] std::vector<std::string> summarize(const Report& report, Detail detail);
[[nodiscard]] std::vector<std::string> summarize(const StacksReport& report, Detail detail);

}  // namespace symbolicate::cli
