// Uses the public headers of release 1.0.0. Structs are filled by position, so that a field which
// is not added at the end breaks it, and then read by name.

#include <symbolicate/analysis.h>
#include <symbolicate/cache.h>
#include <symbolicate/dump.h>
#include <symbolicate/io.h>
#include <symbolicate/server.h>
#include <symbolicate/symbolicator.h>

#include <atomic>
#include <cassert>
#include <cstdio>

using namespace symbolicate;

static_assert(int(Format::processed) == 0 && int(Format::original) == 1 &&
              int(Format::folded) == 2);
static_assert(int(Format::pprof) == 3 && int(Format::flamegraph) == 4 && int(Format::html) == 5);
static_assert(int(ProfileStatus::salvaged) == 1 && int(ProfileStatus::failed) == 2);
static_assert(int(ModuleStatus::unverified) == 1 && int(ModuleStatus::missing) == 2);
static_assert(int(ModuleStatus::mismatch) == 3 && int(ModuleStatus::ambiguous) == 4);
static_assert(int(ModuleStatus::corrupt) == 5 && int(ModuleStatus::unreachable) == 6);
static_assert(int(MergeMode::processes) == 0 && int(MergeMode::by_name) == 1);
static_assert(std::is_base_of_v<std::runtime_error, Error> && std::is_base_of_v<Error, UsageError>);
static_assert(!std::is_base_of_v<Error, Cancelled>);
static_assert(std::is_copy_constructible_v<Symbolicator> &&
              std::is_copy_assignable_v<Symbolicator>);
static_assert(std::is_copy_constructible_v<Module>);

namespace {

const std::string browser_id = "D3305EED0123456789ABCDEF012345670";

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

template <typename Exception>
bool throws(const auto& step) {
  try {
    (void)step();
  } catch (const Exception&) {
    return true;
  }
  return false;
}

Options every_option() {
  const auto progress = [](const Progress& now) {
    assert(!now.activity.empty() && now.done <= now.total);
  };
  const Options o{{"symbols.zip", "t.sym"},
                  {"app.apk"},
                  "arm64-v8a",
                  false,
                  ".",
                  false,
                  {"http://127.0.0.1:1"},
                  {"http://127.0.0.1:2"},
                  {"http://127.0.0.1:3"},
                  true,
                  31,
                  true,
                  "cache",
                  1000,
                  2,
                  "cp1252",
                  100000000,
                  "",
                  121,
                  progress,
                  [] { return false; }};
  assert(o.symbols.size() == 2 && o.apks.size() == 1 && o.abi == "arm64-v8a" && !o.system);
  assert(o.sysroot == "." && !o.ignore_id && o.offline && o.network_timeout_seconds == 31);
  assert(has(o.servers[0], ":1") && has(o.debuginfod[0], ":2") && has(o.symsrv[0], ":3"));
  assert(o.cache && o.cache_dir == "cache" && o.max_cache_bytes == 1000 && o.jobs == 2);
  assert(o.encoding == "cp1252" && o.max_unpacked_bytes == 100000000 && o.worker.empty());
  assert(o.worker_timeout_seconds == 121 && o.progress && o.cancelled);
  return o;
}

void run_jobs(const Symbolicator& symbolicator) {
  const Selection selection{false, std::nullopt, "main", ""};
  assert(!selection.measured_only && !selection.between && selection.thread == "main");
  const Job job{{"half.json"}, "out/", nullptr,   Format::folded, false,
                false,         false,  selection, Gates{51, true}};
  assert(!job.gzip && !job.split_pages && !job.cpu && job.selection.process.empty());
  assert(job.gates.min_coverage == 51 && job.gates.require_verified);

  const Report report = symbolicator.run(job);
  assert(exit_code(report) == 3 && report.coverage == 50 && has(report.output, "out"));
  assert(report.errors.empty() && report.warnings.empty() && report.failed_gates.size() == 1);
  assert(has(to_json(report), "\"failed_gates\""));
  const ProfileReport& profile = report.profiles.at(0);
  assert(profile.input == "half.json" && profile.member.empty() && profile.error.empty());
  assert(to_string(profile.status) == "ok" && profile.samples == 2);
  assert(profile.outputs.at(0) == "half.folded");
  const ModuleReport& module = report.modules.at(1);
  assert(module.name == "libt.so" && module.debug_id[0] == '1' && module.source == "t.sym");
  assert(to_string(module.status) == "resolved" && module.file == "t.sym");
  assert(module.addresses == 1 && module.resolved == 1 && module.warnings.empty());
  assert(module.share == 50 && module.unnamed_share == 0);
  assert(module.tried.back().source == "t.sym" && !module.tried.back().outcome.empty());

  std::string output;
  const auto keep = [&](std::string_view, std::string_view bytes) { output = bytes; };
  const Input cut("cut", std::string_view("main;work 3\nmain;wo"));
  const Report merged =
      merge(symbolicator, {.inputs = {cut, cut}, .on_output = keep, .format = Format::folded},
            MergeMode::by_name);
  const Warning& warning = merged.profiles.at(0).warnings.at(0);
  assert(has(output, "main;work 6\n") && cut.name == "cut" && cut.bytes);
  assert((warning == Warning{"truncated", warning.message, false}) && !warning.note);
  assert(throws<UsageError>([&] { return symbolicator.run({.inputs = {"absent"}}); }));
  assert(
      throws<Cancelled>([&] { return Symbolicator({.cancelled = [] { return true; }}).run(job); }));
}

void look_up(const Symbolicator& symbolicator) {
  const ModuleId id{"libbrowser.so", browser_id, "libbrowser.so", "", "/opt/a", "/opt/b", "x86_64"};
  assert(id.debug_name == id.name && id.code_id.empty() && id.path < id.debug_path &&
         !id.arch.empty());
  const Module module = symbolicator.open(id);
  const std::uint64_t addresses[] = {0x1950, 5};
  const std::vector<Frame> frames{{"js::gc::Mark(Cell*)", "inline.h", 90},
                                  {"js::gc::Collect()", "browser.cpp", 1001}};
  assert(module.lookup(addresses).at(0) == frames && module.lookup(addresses).at(1).empty());
  std::size_t count = 0;
  module.lookup(addresses,
                [&](std::size_t, std::span<const Frame> found) { count += found.size(); });
  assert(count == 2 && module.report().status == ModuleStatus::resolved);

  const Frame native = symbolicator.open_file("libpond.so").lookup(addresses).at(0).at(0);
  assert(native.function == "arm64" && native.file == "/src/pond.c" && native.line == 6);
  assert(throws<Error>([&] { return symbolicator.open_file("t.sym", browser_id); }));
  const Dumped dumped = dump_symbols(symbolicator, DumpJob{"libpond.so", "", "", "store"}).at(0);
  assert(dumped.module.debug_id[0] == '4' && has(dumped.path, "store/") && dumped.warnings.empty());
}

void analyse(const Symbolicator& symbolicator) {
  const CheckJob checking{{"profiles.zip"}, Expectations{100, 20, {"Compositor"}}, Gates{}};
  assert(checking.expected.gap_milliseconds == 100 && checking.expected.gap_intervals == 20);
  assert(checking.expected.threads.size() == 1 && exit_code(check(symbolicator, checking)) == 3);

  const TopJob ranking_job{{"profiles.zip"}, true, false, Selection{}, Gates{}};
  const Ranking ranking = top(symbolicator, ranking_job);
  const Cost& cost = ranking.functions.at(0);
  assert(ranking_job.by_library && !ranking_job.cpu && exit_code(ranking.report) == 0);
  assert(ranking.unit == "samples" && ranking.total == 2400 && cost.name == "libbrowser.so");
  assert(cost.total == 2400 && cost.self > 1200 && cost.library.empty());
  assert(has(to_json(ranking), cost.name) && has(to_text(ranking, 1), cost.name));

  const DiffJob job{"fast", "slow", false, 5, "diff.md", Selection{}, Gates{}};
  assert(job.before.name < job.after.name && job.fail_above == 5 && job.output == "diff.md");
  const Comparison comparison = diff(symbolicator, job);
  const PageChange& page = comparison.pages.at(0);
  assert(page.name == "page" && page.runs_before == 5 && page.runs_after == 5);
  assert(page.total.before == 1002 && page.total.after == 2002 && *page.total.margin < 10);
  const FunctionChange& work = comparison.functions.at(0);
  assert(work.name == page.functions.at(0).name && work.self.difference() == 1000);
  assert(work.total.significant() && exit_code(comparison.report) == 3);
  assert(has(to_json(comparison), "work") && has(to_text(comparison, 5), "work"));
}

void count_io(const Symbolicator& symbolicator) {
  const IoQuery query{"startup.csv", std::nullopt, "firefox.exe", {"allowlist.json"}, false};
  assert(!query.pid && query.allowlists.size() == 1 && !query.all_files && !query.dump.bytes);
  const IoReport io = analyze_io(symbolicator, query);
  assert(io.pid == 71 && io.executable == query.executable && io.session_restore_ms == 750.25);
  assert(io.warnings.empty() && io.failed_gates.empty());
  const IoCounter& counter = io.counters.at(0);
  assert(counter.thread == "main" && counter.stage == "shutdown");
  assert(counter.name == "file_io_bytes" && counter.value == 64);
  const FileIo& file = io.files.at(0);
  assert(has(file.name, "omni.ja") && has(file.normalized_name, "{firefox}") && file.allowed);
  assert(file.tid == 2 && file.thread == "main" && file.stage == "startup");
  assert(file.read_count == 2 && file.read_bytes == 8192 &&
         file.write_count + file.write_bytes == 0);
  assert(has(to_json(io), "omni.ja") && has(to_text(io), "omni.ja"));
  assert(has(to_talos_files(io), "omni.ja") && has(to_talos_counters(io), counter.name));
}

void use_the_cache_and_the_server(const Symbolicator& symbolicator) {
  const CacheEntry entry{"a.sym", "server", 1, 2};
  assert(entry.path == "a.sym" && entry.source == "server" && entry.bytes == 1 &&
         entry.last_used == 2);
  assert(cache_directory(symbolicator) == "cache");
  assert(list_cache(symbolicator).empty() && prune_cache(symbolicator, 0).empty());

  std::atomic<bool> ready = false;
  const auto on_ready = [&](const ServerAddress& address) {
    assert(address.url.ends_with("/api") && address.profiler_link.empty());
    ready = true;
  };
  const ServerOptions o{"",   "127.0.0.1", 0,        "/api",
                        1000, 2000,        on_ready, [](const ModuleReport&) {}};
  assert(o.profile.empty() && !o.host.empty() && o.port == 0 && o.base_path == "/api");
  assert(o.max_request_bytes == 1000 && o.max_open_bytes == 2000 && o.on_ready && o.on_search);
  serve(Symbolicator({.cancelled = [&] { return ready.load(); }}), o);
  assert(ready);
}

}  // namespace

int main() {
  const Symbolicator symbolicator(every_option());
  assert(version().starts_with("1.") && symbolicator.options().jobs == 2);
  run_jobs(symbolicator);
  look_up(symbolicator);
  analyse(symbolicator);
  count_io(symbolicator);
  use_the_cache_and_the_server(symbolicator);
  remove_scratch_files();
  std::puts("passed");
}
