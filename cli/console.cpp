#include "cli/console.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/os/console.h"
#include "base/os/file.h"
#include "base/text.h"
#include "cli/summary.h"

namespace symbolicate::cli {
namespace {

std::atomic<bool> is_silent = false;
std::atomic<bool> is_bar_shown = false;

void erase_bar() {
  if (is_bar_shown.exchange(false)) {
    write_standard_error("\r\033[K");
  }
}

void draw_bar(const Progress& progress) {
  constexpr std::uint64_t width = 24;
  const std::uint64_t filled =
      progress.total == 0 ? 0 : std::min(width, progress.done * width / progress.total);
  const std::string line = fmt::format(
      "\r\033[K[{:<{}}] {}{} {:.30}", std::string(filled, '#'), width, progress.done,
      progress.total == 0 ? "" : fmt::format("/{}", progress.total), printable(progress.activity));
  write_standard_error(line);
  is_bar_shown = true;
}

}  // namespace

void print(std::string_view text) {
  erase_bar();
  try {
    static const File output = File::standard_output();
    output.write(text);
  } catch (const MachineError& error) {
    throw MachineError(std::string("standard output: ") + error.what());
  }
}

std::string printable_line(std::string_view line) { return printable(line) + "\n"; }

void print_message(std::string_view line) {
  is_silent.wait(true);
  erase_bar();
  write_standard_error(printable_line(line));
}

void fall_silent() {
  is_silent = true;
  erase_bar();
}

void Console::declare(Arguments& arguments) {
  arguments.group("Reporting");
  arguments.text("--report", "FILE", report_path_, "Write the report as JSON");
  arguments.flag("-q,--quiet", quiet_, "Print only errors");
  arguments.flag("-v,--verbose", verbose_, "List every module, and every place that was tried");
}

Options Console::watch(Options options, const std::vector<std::string>& inputs) const {
  const std::string report = file_identity(report_path_);
  for (const auto& paths : {inputs, options.symbols, options.apks}) {
    if (!report.empty() && std::ranges::count(paths, report, file_identity) > 0) {
      throw UsageError(report_path_ + ": is an input, and an input is never overwritten");
    }
  }
  options.max_open_bytes = 0;  // No other call follows, so symbols are freed while outputs finish.
  if (!quiet_ && is_standard_error_a_terminal()) {
    options.progress = draw_bar;
  }
  return options;
}

Detail Console::detail() const {
  return quiet_ ? Detail::errors : verbose_ ? Detail::all : Detail::usual;
}

int Console::finish(const Report& report, bool were_warnings_shown) const {
  Report untold = report;
  for (ProfileReport& profile : untold.profiles) {
    profile.warnings.resize(were_warnings_shown ? 0 : profile.warnings.size());
  }
  return finish_with(summarize(untold, detail()), report);
}

int Console::finish(const StacksReport& report) const {
  return finish_with(summarize(report, detail()), report);
}

int Console::finish_with(const std::vector<std::string>& summary, const Report& report) const {
  erase_bar();
  for (const std::string& line : summary) {
    print_message(line);
  }
  if (report_path_ == "-") {
    print(to_json(report));
  } else if (!report_path_.empty()) {
    write_report(report, report_path_);
  }
  return exit_code(report);
}

}  // namespace symbolicate::cli
