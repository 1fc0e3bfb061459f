#include "symbolicate/io.h"

#include "cli/console.h"

namespace symbolicate::cli {
namespace {

class Io final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("TRACE", query_.dump.name, Arguments::Need::required,
                         "An .etl file or xperf's dump of one: plain, gzipped, zipped, or -");
    arguments.names_files(query_.dump.name);
    arguments.text("--exe", "NAME", query_.executable,
                   "The browser's executable (default firefox.exe)");
    arguments.integer("--pid", pid_, 1, UINT32_MAX, "The pid of the browser, or of its launcher");
    arguments.texts("--allowlist", "FILE", query_.allowlists,
                    "Exit with 3 if the main thread's startup touches any other file");
    arguments.names_files(query_.allowlists);
    arguments.flag("--all-files", query_.all_files,
                   "List the files of all threads and stages, not only the main thread's startup");
    arguments.text("--encoding", "NAME", options_.encoding,
                   "The dump's code page (default cp1252)");
    arguments.size("--max-unpacked", options_.max_unpacked_bytes,
                   "The most that the dump may unpack to (default 8G)");
    arguments.group("Output, in place of tables");
    arguments.flag("--json", json_, "Everything, as JSON");
    arguments.flag("--csv", counters_, "The counters, as Talos's etl_output_thread_stats.csv");
    arguments.flag("--files-csv", files_, "The files, as Talos's etl_output.csv");
  }

  int run() override {
    if (int{json_} + int{counters_} + int{files_} > 1) {
      throw UsageError("give only one of --json, --csv and --files-csv");
    }
    if (pid_ != 0) {
      query_.pid = pid_;
    }
    const IoReport report = analyze_io(Symbolicator(options_), query_);
    print(json_       ? to_json(report)
          : counters_ ? to_talos_counters(report)
          : files_    ? to_talos_files(report)
                      : to_text(report));
    for (const Warning& warning : report.warnings) {
      print_message((warning.note ? "note: " : "warning: ") + query_.dump.name + ": " +
                    warning.message);
    }
    for (const std::string& gate : report.failed_gates) {
      print_message("TEST-UNEXPECTED-FAIL : xperf: " + gate);  // What Mozilla's CI looks for.
    }
    return report.failed_gates.empty() ? 0 : 3;
  }

 private:
  IoQuery query_{""};
  Options options_;
  unsigned pid_ = 0;
  bool json_ = false;
  bool counters_ = false;
  bool files_ = false;
};

const Registration io_registration("io",
                                   "Count a browser's file and network I/O in a Windows trace",
                                   make_command<Io>);

}  // namespace
}  // namespace symbolicate::cli
