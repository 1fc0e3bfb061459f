#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "symbolicate/io.h"
#include "symbolicator/analyses/xperf_io/activity.h"
#include "symbolicator/analyses/xperf_io/allowlist.h"
#include "symbolicator/analyses/xperf_io/input.h"

namespace symbolicate {
namespace io {
namespace {

constexpr std::array stage_names{"startup", "normal", "shutdown"};

const char* thread_class(bool is_main) { return is_main ? "main" : "nonmain"; }

bool is_gated(const FileIo& file) {
  return file.thread == thread_class(true) && file.stage == stage_names[startup];
}

void check_files(const Allowlist& allowlist, IoReport& report) {
  for (FileIo& file : report.files) {
    file.allowed = !is_gated(file) || allowlist.allows(file.name);
    if (!file.allowed) {
      report.failed_gates.push_back(
          fmt::format("'{}' (normalized from '{}') is not on the allowlist. DiskReadCount: {}, "
                      "DiskWriteCount: {}, DiskReadBytes: {}, DiskWriteBytes: {}",
                      file.normalized_name, file.name, file.read_count, file.write_count,
                      file.read_bytes, file.write_bytes));
    }
  }
}

class Analysis {
 public:
  Analysis(const IoQuery& query, const etl::Trace& trace, const Activity& activity)
      : query_(query), trace_(trace), activity_(activity), processes_(activity.processes) {}

  IoReport report(const Allowlist& allowlist) && {
    const ProcessActivity* const browser = describe();
    if (!query_.allowlists.empty()) {
      check_files(allowlist, report_);
      if (const std::string gap = find_gap(browser); !gap.empty()) {
        report_.failed_gates.push_back("the allowlist cannot be checked: " + gap);
      }
    }
    return std::move(report_);
  }

 private:
  /// Why the files that are listed may not be all that the browser touched; or nothing.
  [[nodiscard]] std::string find_gap(const ProcessActivity* browser) const {
    if (browser == nullptr || std::ranges::none_of(report_.files, is_gated)) {
      // No browser starts without reading a file.
      return "the dump shows no file I/O of the main thread's startup";
    }
    const auto loss = std::ranges::find_if(trace_.warnings, [](const Warning& warning) {
      return !warning.note || warning.code == "unfinished";
    });
    return loss != trace_.warnings.end() ? "events are missing: " + loss->message
           : !browser->start             ? "the trace began after the browser did"
           : browser->stage == startup && !browser->main_thread_ended
               ? "the trace stops before the browser's startup ends"
               : "";
  }

  /// Fills in the report, and returns the browser, if there is one.
  const ProcessActivity* describe() {
    report_.warnings = trace_.warnings;
    const Index named = find_named();
    if (named == no_index) {
      const std::string wanted =
          query_.pid ? fmt::format("pid {}", *query_.pid) : query_.executable;
      missing(fmt::format("no P-Start event of {}, so there are no values", wanted),
              processes_.empty() ? empty_trace_causes
                                 : "the browser has another name or pid (see the options "
                                   "`executable` and `pid`: --exe, --pid), or "
                                   "it started after the trace ended");
      time_session_restore(nullptr);
      return nullptr;
    }
    const ProcessActivity& browser = processes_[find_browser(named)];
    report_.pid = browser.pid;
    report_.executable = name_of(browser);
    time_session_restore(&browser);
    note_missing_events(browser);
    add_counters(browser);
    add_files(browser);
    return &browser;
  }

  void missing(std::string_view what, std::string_view causes) {
    report_.warnings.push_back(
        {"missing-event", fmt::format("{}; likely causes: {}", what, causes)});
  }

  [[nodiscard]] std::string_view name_of(const ProcessActivity& process) const {
    return trace_.strings[process.executable];
  }

  /// One that starts in the trace goes before one that was running already.
  [[nodiscard]] Index find_named() const {
    Index found = no_index;
    for (Index i = 0; i < processes_.size(); ++i) {
      const ProcessActivity& process = processes_[i];
      const std::string_view name = name_of(process);
      const bool is_named = query_.pid
                                ? process.pid == *query_.pid
                                : !process.is_content_process &&
                                      (equals_ignoring_case(name, query_.executable) ||
                                       equals_ignoring_case(name, query_.executable + ".exe"));
      if (is_named && (found == no_index || (process.start && !processes_[found].start))) {
        found = i;
      }
    }
    return found;
  }

  /// A launcher is a process whose first child is the same program, and no content process.
  [[nodiscard]] bool launches(Index parent, Index child) const {
    return parent != no_index && processes_[parent].stage == startup &&
           !processes_[child].is_content_process &&
           equals_ignoring_case(name_of(processes_[parent]), name_of(processes_[child]));
  }

  [[nodiscard]] Index find_browser(Index named) const {
    const auto child = std::ranges::find(processes_, named, &ProcessActivity::parent);
    const auto index = static_cast<Index>(child - processes_.begin());
    return child != processes_.end() && launches(named, index) ? index : named;
  }

  /// From the start of the launcher, if there is one.
  void time_session_restore(const ProcessActivity* browser) {
    std::optional<std::uint64_t> start;
    if (browser != nullptr) {
      const auto index = static_cast<Index>(browser - processes_.data());
      start = launches(browser->parent, index) ? processes_[browser->parent].start : std::nullopt;
      start = start ? start : browser->start;
      if (!start) {
        missing("no P-Start event of the browser, so there is no time to session restore",
                "it was running before the trace began");
      }
    }
    const auto restored = std::ranges::find_if(
        activity_.window_restored, [&](std::uint64_t time) { return time >= start.value_or(0); });
    if (restored == activity_.window_restored.end()) {
      missing(
          "no window-restored event (UnknownEvent/Classic 917b96b1-ecad-4dab-a760-8d49027748ae), "
          "so there is no time to session restore, and all I/O counts as startup",
          "the Mozilla Generic Provider was not recorded, mozprofilerprobe.mof is not "
          "registered, or the trace ended first");
    } else if (start) {
      report_.session_restore_ms = trace_.milliseconds_between(*start, *restored);
    }
  }

  void note_missing_events(const ProcessActivity& browser) {
    if (!browser.has_threads) {
      missing("no T-Start event of the browser, so none of its I/O can be counted",
              "the trace lost events");
    } else if (!browser.has_main_thread) {
      missing(fmt::format("no T-Start event begins in {}, so no thread counts as main",
                          report_.executable),
              "the trace was recorded without LOADER, or is not merged");
    }
    if (!activity_.has_file_events) {
      missing("no FileIoRead or FileIoWrite event, so there are no values for files",
              "the trace was recorded without FILE_IO+FILE_IO_INIT");
    }
    if (!activity_.has_network_events) {
      missing("no Microsoft-Windows-TCPIP event, so there are no values for the network",
              "that provider was not recorded, or its trace was not merged in");
    }
  }

  void add_counters(const ProcessActivity& browser) {
    for (const bool is_main : {true, false}) {
      for (const Stage stage : {normal, shutdown, startup}) {
        const auto& amounts = browser.amounts[is_main ? 1 : 0][stage];
        const auto add = [&](const char* name, std::uint64_t Amount::* field,
                             std::initializer_list<Counter> parts) {
          std::uint64_t events = 0;
          std::uint64_t value = 0;
          for (const Counter part : parts) {
            events += amounts[part].count;
            value += amounts[part].*field;
          }
          if (events > 0) {
            report_.counters.push_back({thread_class(is_main), stage_names[stage], name, value});
          }
        };
        add("file_io_bytes", &Amount::bytes, {file_read, file_write});
        add("file_read_bytes", &Amount::bytes, {file_read});
        add("file_read_ops", &Amount::count, {file_read});
        add("file_write_bytes", &Amount::bytes, {file_write});
        add("file_write_ops", &Amount::count, {file_write});
        add("net_io_bytes", &Amount::bytes, {net_receive, net_send});
        add("net_recv_bytes", &Amount::bytes, {net_receive});
        add("net_send_bytes", &Amount::bytes, {net_send});
      }
    }
  }

  void add_files(const ProcessActivity& browser) {
    for (const FileUse& use : browser.files) {
      if (query_.all_files || (use.is_main && use.stage == startup)) {
        const std::string name(trace_.strings[use.name]);
        report_.files.push_back({name, normalize_file_name(name), use.tid,
                                 thread_class(use.is_main), stage_names[use.stage], use.reads.count,
                                 use.reads.bytes, use.writes.count, use.writes.bytes});
      }
    }
  }

  const IoQuery& query_;
  const etl::Trace& trace_;
  const Activity& activity_;
  const std::vector<ProcessActivity>& processes_;
  IoReport report_;
};

}  // namespace
}  // namespace io

IoReport analyze_io(const Symbolicator& symbolicator, const IoQuery& query) {
  const Options& options = symbolicator.options();
  io::Allowlist allowlist;
  for (const std::string& path : query.allowlists) {
    with_context(path, [&] { allowlist.add(read_all(*io::open_text(path, options).stream)); });
  }
  etl::Trace trace;
  io::Activity activity(trace.strings);
  with_context(query.dump.name,
               [&] { io::read_activity(symbolicator, query.dump, trace, activity); });
  return io::Analysis(query, trace, activity).report(allowlist);
}

}  // namespace symbolicate
