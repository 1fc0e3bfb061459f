#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "symbolicate/analysis.h"

namespace symbolicate::cli {

/// The flags that say where symbols are, with `--jobs` and the limits.
void declare_sources(Arguments& arguments, Options& options);
/// The flags that select times and threads.
void declare_scope(Arguments& arguments, Selection& selection);
/// Those, and the filters.
void declare_selection(Arguments& arguments, Selection& selection);
/// `--metric` and `--cpu`.
void declare_metric(Arguments& arguments, std::string& metric, bool& cpu);
/// `--source-dir` and `--map-source`.
void declare_source_access(Arguments& arguments, SourceAccess& access);
/// `--min-coverage` and `--require-verified`.
void declare_gates(Arguments& arguments, Gates& gates);
/// `--format` and `--gzip`.
void declare_format(Arguments& arguments, Job& job);

[[nodiscard]] inline std::vector<Input> to_inputs(const std::vector<std::string>& names) {
  return {names.begin(), names.end()};
}

}  // namespace symbolicate::cli
