#include "symbolicate/lookup.h"

#include <optional>

#include "base/os/paths.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/shared_flags.h"

namespace symbolicate::cli {
namespace {

class Lookup final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional(
        "MODULE", module_, Arguments::Need::required,
        "A symbol file, binary or APK; or NAME/ID or a build id, to find in the sources");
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
    const Symbolicator symbolicator(options_);
    if (const auto wanted = path_exists(module_) ? std::nullopt : module_to_find()) {
      return symbolicator.open(*wanted);
    }
    const Module file = symbolicator.open_file(module_, id_);
    return has_named_sources() ? with_best_symbols(file) : file;
  }

  [[nodiscard]] bool has_named_sources() const {
    return !options_.symbols.empty() || !options_.apks.empty() || !options_.servers.empty() ||
           !options_.debuginfod.empty() || !options_.symsrv.empty();
  }

  /// From NAME/ID; or, with sources, from NAME and --id or from a build id alone.
  [[nodiscard]] std::optional<ModuleId> module_to_find() const {
    constexpr std::size_t least_id_size = 9;  // A PE file's time stamp and size.
    const auto is_id = [](std::string_view text) {
      return text.size() >= least_id_size &&
             text.find_first_not_of("0123456789ABCDEFabcdef-{}") == std::string_view::npos;
    };
    std::string_view id = module_;
    const std::string name(take_until(id, '/'));
    if (is_id(id)) {
      return ModuleId{.debug_name = name, .debug_id = std::string(id)};
    }
    if (name == module_ && has_named_sources() && (!id_.empty() || is_id(name))) {
      return ModuleId{.debug_name = name, .debug_id = id_.empty() ? name : id_};
    }
    return std::nullopt;
  }

  /// A stripped file leads to its debug file in the sources, as it does for a profile.
  [[nodiscard]] Module with_best_symbols(const Module& file) const {
    const ModuleReport own = file.report();
    if (own.status != ModuleStatus::resolved || own.debug_id.empty()) {
      return file;
    }
    Options options = options_;
    options.symbols.insert(options.symbols.begin(), module_);
    Module best = Symbolicator(options).open({.debug_name = own.name, .debug_id = own.debug_id});
    if (job_.is_virtual && file.base_address().value_or(0) != best.base_address().value_or(0)) {
      print_message("note: " + best.report().file +
                    " was not used, since it does not tell where the module was linked; give "
                    "module-relative addresses to use it");
      return file;
    }
    return best;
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
