#include "symbolicate/lookup.h"

#include "base/os/paths.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/shared_flags.h"

namespace symbolicate::cli {
namespace {

class Lookup final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("MODULE", module_, Arguments::Need::required,
                         "A symbol file, binary or APK; or NAME/ID, to find in the sources");
    arguments.positionals("ADDRESS", job_.addresses, Arguments::Need::optional,
                          "Module-relative, in hex (default: from standard input)");
    arguments.text("--id", "ID", id_,
                   "A debug id or build id, which picks the slice or member, and is checked");
    arguments.flag("--virtual", job_.is_virtual, "Addresses are as nm prints them");
    arguments.flag("--json", job_.json, "Print a line of JSON for each address");
    declare_sources(arguments, options_);
  }

  int run() override {
    job_.on_text = print;
    job_.on_message = print_message;
    return run_lookups(open(), job_) == 0 ? 0 : 2;
  }

 private:
  [[nodiscard]] Module open() const {
    constexpr std::size_t least_id_size = 9;  // A PE file's time stamp and size.
    const Symbolicator symbolicator(options_);
    std::string_view id = module_;
    const std::string name(take_until(id, '/'));
    if (!path_exists(module_) && id.size() >= least_id_size &&
        id.find_first_not_of("0123456789ABCDEFabcdef-{}") == std::string_view::npos) {
      return symbolicator.open({.debug_name = name, .debug_id = std::string(id)});
    }
    return symbolicator.open_file(module_, id_);
  }

  std::string module_;
  std::string id_;
  LookupJob job_;
  Options options_;
};

const Registration lookup_registration("lookup", "Name addresses in one module",
                                       make_command<Lookup>);

}  // namespace
}  // namespace symbolicate::cli
