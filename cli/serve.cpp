#include "cli/console.h"
#include "cli/shared_flags.h"
#include "symbolicate/server.h"

namespace symbolicate::cli {
namespace {

void log_search(const ModuleReport& module) {
  std::string line = module.name + "/" + module.debug_id + ": ";
  line += to_string(module.status);
  for (const auto& [source, outcome] : module.tried) {
    line.append("; ").append(source).append(": ").append(outcome);
  }
  for (const auto& warning : module.warnings) {
    line.append("; ").append(warning.message);
  }
  print_message(line);
}

class Serve final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("PROFILE", server_.profile, Arguments::Need::optional,
                         "A profile or zip to open in the Firefox Profiler");
    arguments.names_files(server_.profile);
    arguments.text("--host", "HOST", server_.host, "The address to listen on (127.0.0.1)");
    arguments.integer("--port", port_, 0, 65535, "The port to listen on (0: any free one)");
    arguments.text("--base-path", "PATH", server_.base_path,
                   "Serve under this path, or / for none, instead of a random secret one");
    arguments.size("--max-request", server_.max_request_bytes, "The largest request (16M)");
    arguments.size("--max-open", server_.max_open_bytes,
                   "The memory for symbol tables that stay open between requests (2G)");
    declare_source_access(arguments, server_.source);
    arguments.flag("-q,--quiet", quiet_, "Print only the URL and the link");
    arguments.flag("-v,--verbose", verbose_, "Log every search for a module, not only faults");
    declare_sources(arguments, options_);
  }

  int run() override {
    server_.port = static_cast<std::uint16_t>(port_);
    server_.on_ready = [](const ServerAddress& address) {
      const auto& link = address.profiler_link;
      print(address.url + "\n" + (link.empty() ? "" : link + "\n"));
    };
    server_.on_search = [this](const ModuleReport& module) {
      const bool is_routine = module.warnings.empty() && (module.status == ModuleStatus::resolved ||
                                                          module.status == ModuleStatus::missing);
      if (!quiet_ && (verbose_ || !is_routine)) {
        log_search(module);
      }
    };
    serve(Symbolicator(options_), server_);
    return 0;
  }

 private:
  Options options_;
  ServerOptions server_;
  unsigned port_ = 0;
  bool quiet_ = false;
  bool verbose_ = false;
};

const Registration serve_registration(
    "serve", "Answer the symbolication API, for the Firefox Profiler or a team",
    make_command<Serve>);

}  // namespace
}  // namespace symbolicate::cli
