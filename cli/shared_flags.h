#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace symbolicate::cli {

/// The flags that say where symbols are, with `--jobs` and the limits.
void declare_sources(Arguments& arguments, Options& options);
/// `--measured-only`, `--between`, `--thread` and `--process`.
void declare_selection(Arguments& arguments, Selection& selection);
/// `--metric` and `--cpu`.
void declare_metric(Arguments& arguments, std::string& metric, bool& cpu);
/// `--min-coverage` and `--require-verified`.
void declare_gates(Arguments& arguments, Gates& gates);
/// `--format` and `--gzip`.
void declare_format(Arguments& arguments, Job& job);

[[nodiscard]] inline std::vector<Input> to_inputs(const std::vector<std::string>& names) {
  return {names.begin(), names.end()};
}

}  // namespace symbolicate::cli
