#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/analysis.h"

namespace symbolicate::cli {
namespace {

class Merge final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("INPUT", inputs_, Arguments::Need::required,
                          "Profiles, or zips or directories of them");
    arguments.names_files(inputs_);
    arguments.text("-o,--output", "OUT", job_.output, "A file, a directory, a zip, or -");
    arguments.flag("--by-name", by_name_, "Sum repeated runs thread by thread");
    declare_format(arguments, job_);
    declare_source_access(arguments, job_.source);
    declare_metric(arguments, job_.metric, job_.cpu);
    declare_selection(arguments, job_.selection);
    declare_gates(arguments, job_.gates);
    console_.declare(arguments);
    declare_sources(arguments, options_);
  }

  int run() override {
    if (job_.output.empty()) {
      throw UsageError("merge needs -o OUT");
    }
    job_.inputs = to_inputs(inputs_);
    const Symbolicator symbolicator(console_.watch(options_, inputs_));
    return console_.finish(
        merge(symbolicator, job_, by_name_ ? MergeMode::by_name : MergeMode::processes));
  }

 private:
  std::vector<std::string> inputs_;
  Job job_;
  bool by_name_ = false;
  Options options_;
  Console console_;
};

const Registration merge_registration("merge", "Join profiles into one", make_command<Merge>);

}  // namespace
}  // namespace symbolicate::cli
