#include "cli/console.h"
#include "cli/shared_flags.h"

namespace symbolicate::cli {
namespace {

class Run final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("INPUT", inputs_, Arguments::Need::required,
                          "A profile, a zip or directory of them, a URL, or - for standard input");
    arguments.names_files(inputs_);
    arguments.text("-o,--output", "OUT", job_.output,
                   "A directory, a zip, a file or - (default: a fresh temporary directory)");
    declare_format(arguments, job_);
    arguments.choice(
        "--split", {"pages"}, [this](std::size_t) { job_.split_pages = true; },
        "Write one profile for each page load or subtest");
    declare_source_access(arguments, job_.source);
    declare_metric(arguments, job_.metric, job_.cpu);
    declare_selection(arguments, job_.selection);
    declare_sources(arguments, options_);
    declare_gates(arguments, job_.gates);
    console_.declare(arguments);
  }

  int run() override {
    job_.inputs = to_inputs(inputs_);
    const Report report = Symbolicator(console_.watch(options_, inputs_)).run(job_);
    if (job_.output.empty() && !report.output.empty()) {
      print(report.output + "\n");
    }
    return console_.finish(report);
  }

 private:
  std::vector<std::string> inputs_;
  Options options_;
  Job job_;
  Console console_;
};

const Registration run_registration("run", "Symbolicate profiles (the default command)",
                                    make_command<Run>);

}  // namespace
}  // namespace symbolicate::cli
