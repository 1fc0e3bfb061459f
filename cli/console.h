#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"
#include "cli/summary.h"
#include "symbolicate/stacks.h"

namespace symbolicate::cli {

/// Writes to standard output. Throws Error if it is closed or full.
void print(std::string_view text);
/// `line` with control characters made harmless, and a line end.
[[nodiscard]] std::string printable_line(std::string_view line);
/// Writes one line to standard error, with control characters made harmless.
void print_message(std::string_view line);
/// Makes `print_message` wait for ever, so that a program that is dying of a signal does not first
/// report the failures that its clean-up causes.
void fall_silent();

/// What a command that reads profiles tells the person: progress, a summary and `--report`.
class Console {
 public:
  /// `--report`, `-q` and `-v`.
  void declare(Arguments& arguments);
  /// `options`, with a progress bar if standard error is a terminal. Throws UsageError if
  /// `--report` names one of `inputs`.
  [[nodiscard]] Options watch(Options options, const std::vector<std::string>& inputs) const;
  /// Prints the summary, writes `--report`, and returns the exit code.
  [[nodiscard]] int finish(const Report& report, bool were_warnings_shown = false) const;
  [[nodiscard]] int finish(const StacksReport& report) const;

 private:
  [[nodiscard]] Detail detail() const;
  [[nodiscard]] int finish_with(const std::vector<std::string>& summary,
                                const Report& report) const;

  std::string report_path_;
  bool quiet_ = false;
  bool verbose_ = false;
};

}  // namespace symbolicate::cli
