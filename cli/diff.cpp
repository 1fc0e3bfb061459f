#include <limits>

#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/analysis.h"

namespace symbolicate::cli {
namespace {

class Diff final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("BEFORE", job_.before.name, Arguments::Need::required,
                         "A profile, or a zip or directory of them");
    arguments.names_files(job_.before.name);
    arguments.positional("AFTER", job_.after.name, Arguments::Need::required,
                         "The same, after the change");
    arguments.names_files(job_.after.name);
    arguments.text("-o,--output", "FILE", job_.output,
                   "Also write a flame graph (.svg), a page (.html) or a review comment (.md)");
    declare_source_access(arguments, job_.source);
    declare_metric(arguments, job_.metric, job_.cpu);
    arguments.choice(
        "--split", {"pages"}, [this](std::size_t) { job_.split_pages = true; },
        "Compare each page load or subtest on its own");
    arguments.real("--confidence", "PERCENT", confidence_, 50, 99.9999,
                   "How sure a verdict must be (default 99)");
    arguments.real("--fail-above", "PERCENT", job_.fail_above, 0, 1e9,
                   "Exit with 3 if a page rises significantly, and by more than this");
    arguments.integer("-n,--limit", rows_, 1, std::numeric_limits<unsigned>::max(),
                      "How many functions a table lists (default 10)");
    arguments.flag("--json", json_, "Print JSON, with every function");
    declare_selection(arguments, job_.selection);
    declare_gates(arguments, job_.gates);
    console_.declare(arguments);
    declare_sources(arguments, options_);
  }

  int run() override {
    const Symbolicator symbolicator(console_.watch(options_, {job_.before.name, job_.after.name}));
    job_.confidence = confidence_.value_or(job_.confidence);
    const Comparison comparison = diff(symbolicator, job_);
    print(json_ ? to_json(comparison) : to_text(comparison, rows_));
    return console_.finish(comparison.report);
  }

 private:
  DiffJob job_{"", ""};
  std::optional<double> confidence_;
  unsigned rows_ = 10;
  bool json_ = false;
  Options options_;
  Console console_;
};

const Registration diff_registration("diff", "Say what got slower between two runs",
                                     make_command<Diff>);

}  // namespace
}  // namespace symbolicate::cli
