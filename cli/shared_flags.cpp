#include "cli/shared_flags.h"

namespace symbolicate::cli {

void declare_sources(Arguments& arguments, Options& options) {
  arguments.group("Symbol sources, tried in the order given, local ones first");
  arguments.texts("-s,--symbols", "PATH|URL", options.symbols,
                  "A Breakpad store, directory, symbols zip, .sym file, binary or APK; or the URL "
                  "of a store or zip");
  arguments.names_files(options.symbols);
  arguments.texts("--apk", "FILE", options.apks, "An APK or bundle that holds the libraries");
  arguments.names_files(options.apks);
  arguments.text("--abi", "ABI", options.abi, "The Android ABI, where identity cannot decide");
  arguments.text("--sysroot", "DIR", options.sysroot,
                 "Where the profiled machine's libraries are (default /)");
  arguments.negative_flag("--no-system", options.system, "Do not look for system libraries");
  arguments.texts("--server", "URL", options.servers, "A symbolication API");
  arguments.texts("--debuginfod", "URL", options.debuginfod, "A debuginfod server");
  arguments.texts("--symsrv", "URL", options.symsrv, "A Microsoft symbol store");
  arguments.flag("--offline", options.offline, "Make no connection; the cache still serves");
  arguments.text("--cache-dir", "DIR", options.cache_dir,
                 "Where downloads are kept (default: symbolicate in the user's caches)");
  arguments.negative_flag("--no-cache", options.cache, "Neither read nor write the cache");
  arguments.flag("--ignore-id", options.ignore_id,
                 "Accept symbols of another build, and report them as unverified");

  arguments.group("Resources");
  arguments.integer("-j,--jobs", options.jobs, 1, 1024, "Threads (default: one per processor)");
  arguments.size("--max-unpacked", options.max_unpacked_bytes,
                 "The most that one file may unpack to (default 8G)");
  arguments.size("--max-cache", options.max_cache_bytes, "The cache's size limit (default 10G)");
  arguments.integer("--network-timeout", options.network_timeout_seconds, 1, 86400,
                    "Seconds that a server may stay silent (default 300)");
  arguments.integer("--worker-timeout", options.worker_timeout_seconds, 1, 86400,
                    "Seconds that reading a native file may stall (default 120)");
  arguments.text("--encoding", "NAME", options.encoding,
                 "The code page of xperf dumps (default cp1252)");
}

void declare_scope(Arguments& arguments, Selection& selection) {
  arguments.group("Selection");
  arguments.flag("--measured-only", selection.measured_only,
                 "Keep the time between the harness's markers, less pauses");
  arguments.text_pair("--between", "START END", selection.between,
                      "Keep the time between markers of these names, less pauses");
  arguments.real_pair("--range", "START END", selection.range,
                      "Keep the time between so many milliseconds after the first sample");
  arguments.text("--thread", "REGEX", selection.thread, "Keep the threads whose name matches");
  arguments.text("--process", "REGEX", selection.process,
                 "Keep the processes whose name, id or site matches");
}

void declare_selection(Arguments& arguments, Selection& selection) {
  declare_scope(arguments, selection);
  arguments.group("Filters");
  arguments.texts("--focus", "REGEX", selection.focus,
                  "Keep the samples whose stack has a matching function");
  arguments.texts("--ignore", "REGEX", selection.ignore,
                  "Drop the samples whose stack has a matching function");
  arguments.texts("--hide", "REGEX", selection.hide,
                  "Remove matching frames; their self time goes to the caller");
  arguments.flag("--no-inline", selection.no_inline,
                 "Count inlined calls as the function that holds them");
  arguments.flag("--collapse-recursion", selection.collapse_recursion,
                 "Make a run of one function one frame");
  arguments.flag("--js-only", selection.js_only, "Keep only the frames of scripts");
  arguments.flag("--no-idle", selection.no_idle, "Drop the samples that are waiting");
}

void declare_source_access(Arguments& arguments, SourceAccess& access) {
  arguments.texts("--source-dir", "DIR", access.directories,
                  "A directory that source files may be read from");
  arguments.texts("--map-source", "FROM=TO", access.mappings,
                  "Read source whose recorded path begins with FROM from the directory TO");
}

void declare_metric(Arguments& arguments, std::string& metric, bool& cpu) {
  arguments.text(
      "--metric", "NAME", metric,
      "What to weigh by, such as samples, cpu or a perf event (default: the file's own)");
  arguments.flag("--cpu", cpu, "Weigh by CPU time, so that waiting does not count");
}

void declare_gates(Arguments& arguments, Gates& gates) {
  arguments.group("Gates, which exit with 3");
  arguments.real("--min-coverage", "PERCENT", gates.min_coverage, 0, 100,
                 "Fail if fewer frames than this have a name");
  arguments.flag("--require-verified", gates.require_verified,
                 "Fail if any module's symbols are unverified");
}

void declare_format(Arguments& arguments, Job& job) {
  std::vector<std::string> names;
  for (const auto& [name, format] : named_formats()) {
    names.emplace_back(name);
  }
  arguments.choice(
      "-f,--format", names,
      [&job](std::size_t index) { job.format = named_formats()[index].second; },
      "What to write (default: by the ending of OUT, else processed)");
  arguments.flag("--gzip", job.gzip, "Compress each output");
}

}  // namespace symbolicate::cli
