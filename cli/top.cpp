#include <limits>

#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/analysis.h"

namespace symbolicate::cli {
namespace {

class Top final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("INPUT", inputs_, Arguments::Need::required,
                          "Profiles, or zips or directories of them");
    arguments.names_files(inputs_);
    arguments.choice(
        "--by", {"function", "library", "file", "line", "thread", "process", "category"},
        [this](std::size_t by) { job_.by = static_cast<RankBy>(by); },
        "What to list (default function)");
    arguments.choice(
        "--sort", {"self", "total"},
        [this](std::size_t by) { job_.sort = static_cast<SortBy>(by); },
        "Which time to order by (default self)");
    declare_metric(arguments, job_.metric, job_.cpu);
    arguments.integer("-n,--limit", rows_, 1, std::numeric_limits<unsigned>::max(),
                      "How many to list (default 20, and all in JSON)");
    arguments.flag("--json", json_, "Print JSON");
    declare_selection(arguments, job_.selection);
    declare_gates(arguments, job_.gates);
    console_.declare(arguments);
    declare_sources(arguments, options_);
  }

  int run() override {
    job_.inputs = to_inputs(inputs_);
    Ranking ranking = top(Symbolicator(console_.watch(options_, inputs_)), job_);
    if (rows_ != 0 && rows_ < ranking.functions.size()) {
      ranking.functions.resize(rows_);
    }
    print(json_ ? to_json(ranking) : to_text(ranking, rows_ == 0 ? 20 : rows_));
    return console_.finish(ranking.report);
  }

 private:
  std::vector<std::string> inputs_;
  TopJob job_;
  unsigned rows_ = 0;
  bool json_ = false;
  Options options_;
  Console console_;
};

const Registration top_registration("top", "List where the time went", make_command<Top>);

}  // namespace
}  // namespace symbolicate::cli
