#include <algorithm>

#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/analysis.h"

namespace symbolicate::cli {
namespace {

std::string verdicts(const Report& report) {
  std::string text;
  for (const ProfileReport& profile : report.profiles) {
    const bool is_sound = profile.status != ProfileStatus::failed &&
                          std::ranges::all_of(profile.warnings, &Warning::note);
    text += printable_line(profile.input + (profile.member.empty() ? "" : ": " + profile.member) +
                           (is_sound ? ": can be trusted" : ": cannot be trusted"));
    if (profile.status == ProfileStatus::failed) {
      text += "  it cannot be read\n";
    }
    for (const Warning& warning : profile.warnings) {
      text +=
          printable_line("  " + (warning.note ? "note" : warning.code) + ": " + warning.message);
    }
  }
  return text;
}

class Check final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("INPUT", inputs_, Arguments::Need::required,
                          "Profiles, or zips or directories of them");
    arguments.names_files(inputs_);
    arguments.flag("--json", json_, "Print the report as JSON");
    arguments.texts("--expect-thread", "NAME", job_.expected.threads,
                    "Fail unless a thread of this name was sampled");
    arguments.real("--gap-ms", "MS", gap_milliseconds_, 0, 1e12,
                   "A hole in the samples is longer than this (default 100)");
    arguments.real("--gap-intervals", "N", gap_intervals_, 0, 1e12,
                   "And longer than this many sampling intervals (default 20)");
    arguments.texts("--allow", "CODE", job_.allow, "Take warnings of this code as mere notes");
    declare_scope(arguments, job_.selection);
    declare_gates(arguments, job_.gates);
    console_.declare(arguments);
    declare_sources(arguments, options_);
  }

  int run() override {
    job_.inputs = to_inputs(inputs_);
    job_.expected.gap_milliseconds = gap_milliseconds_.value_or(job_.expected.gap_milliseconds);
    job_.expected.gap_intervals = gap_intervals_.value_or(job_.expected.gap_intervals);
    const Report report = check(Symbolicator(console_.watch(options_, inputs_)), job_);
    print(json_ ? to_json(report) : verdicts(report));
    return console_.finish(report, /*were_warnings_shown=*/!json_);
  }

 private:
  std::vector<std::string> inputs_;
  CheckJob job_;
  std::optional<double> gap_milliseconds_, gap_intervals_;
  bool json_ = false;
  Options options_;
  Console console_;
};

const Registration check_registration("check", "Say whether profiles can be trusted",
                                      make_command<Check>);

}  // namespace
}  // namespace symbolicate::cli
