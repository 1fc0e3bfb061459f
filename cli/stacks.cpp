#include "symbolicate/stacks.h"

#include "cli/console.h"
#include "cli/shared_flags.h"

namespace symbolicate::cli {
namespace {

class Stacks final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("FILE", path_, Arguments::Need::optional,
                         "The log (default: standard input)");
    arguments.names_files(path_);
    console_.declare(arguments);
    declare_sources(arguments, options_);
  }

  int run() override {
    Options options = console_.watch(options_, {path_});
    options.progress = {};  // A bar would garble the log.
    StackNamer namer((Symbolicator(options)));
    namer.copy(path_, print);
    return console_.finish(namer.report());
  }

 private:
  std::string path_ = "-";
  Options options_;
  Console console_;
};

const Registration stacks_registration("stacks", "Copy a log, and name the stack frames in it",
                                       make_command<Stacks>);

}  // namespace
}  // namespace symbolicate::cli
