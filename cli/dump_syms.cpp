#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/dump.h"

namespace symbolicate::cli {
namespace {

class DumpSyms final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positionals("BINARY", binaries_, Arguments::Need::required,
                          "ELF, Mach-O, PE or PDB files, dSYMs, or an APK");
    arguments.names_files(binaries_);
    arguments.text("-o,--output", "FILE", job_.output, "Write here (default: standard output)");
    arguments.text("--store", "DIR", job_.store, "Write into this Breakpad store");
    arguments.text("--id", "DEBUG_ID", job_.debug_id, "Picks the slice or member, and is checked");
    declare_sources(arguments, options_);
  }

  int run() override {
    if (job_.store.empty() && binaries_.size() > 1) {
      throw UsageError("several binaries need --store");
    }
    if (job_.store.empty() && job_.output.empty()) {
      job_.output = "-";
    }
    const Symbolicator symbolicator(options_);
    int code = 0;
    for (const std::string& binary : binaries_) {
      job_.binary = binary;
      try {
        report(dump_symbols(symbolicator, job_));
      } catch (const UsageError&) {
        throw;
      } catch (const Error& error) {
        print_message(std::string("error: ") + error.what());
        code = 1;
      }
    }
    return code;
  }

 private:
  void report(const std::vector<Dumped>& written) const {
    for (const Dumped& each : written) {
      for (const Warning& warning : each.warnings) {
        print_message("warning: " + job_.binary + ": " + warning.message);
      }
      if (!job_.store.empty()) {
        print(printable_line(each.path));
      }
    }
  }

  std::vector<std::string> binaries_;
  DumpJob job_;
  Options options_;
};

const Registration dump_syms_registration("dump-syms", "Write Breakpad symbols for binaries",
                                          make_command<DumpSyms>);

}  // namespace
}  // namespace symbolicate::cli
