#include <limits>

#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/analysis.h"

namespace symbolicate::cli {
namespace {

class Show final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("FUNCTION", job_.function, Arguments::Need::required,
                         "A whole name, or a regular expression that matches one function");
    arguments.positionals("INPUT", inputs_, Arguments::Need::required,
                          "Profiles, or zips or directories of them");
    arguments.names_files(inputs_);
    declare_source_access(arguments, job_.source);
    arguments.flag("--asm", job_.assembly, "List its instructions, from the binary");
    declare_metric(arguments, job_.metric, job_.cpu);
    arguments.integer("-n,--limit", rows_, 1, std::numeric_limits<unsigned>::max(),
                      "How many callers, callees and lines without source to list (default 10)");
    arguments.flag("--json", json_, "Print JSON");
    declare_selection(arguments, job_.selection);
    declare_gates(arguments, job_.gates);
    console_.declare(arguments);
    declare_sources(arguments, options_);
  }

  int run() override {
    job_.inputs = to_inputs(inputs_);
    const Listing listing = show(Symbolicator(console_.watch(options_, inputs_)), job_);
    if (!listing.name.empty()) {
      print(json_ ? to_json(listing) : to_text(listing, rows_));
    }
    return console_.finish(listing.report);
  }

 private:
  std::vector<std::string> inputs_;
  ShowJob job_;
  unsigned rows_ = 10;
  bool json_ = false;
  Options options_;
  Console console_;
};

const Registration show_registration("show",
                                     "List one function's callers, callees, lines and instructions",
                                     make_command<Show>);

}  // namespace
}  // namespace symbolicate::cli
