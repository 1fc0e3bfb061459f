#include "symbolicator/analyses/health.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "base/json/document.h"
#include "symbolicator/analyses/spoilage.h"

namespace symbolicate {
namespace {

/// Sampling that lasts no longer than this has not really begun.
constexpr double stray_intervals = 10;

std::string describe(const Process& process) {
  return fmt::format("process {}{}", process_label(process),
                     process.pid.empty() ? "" : " (pid " + process.pid + ")");
}

/// Finds the stretches in which a process should have sampled, and did not.
class SamplingCheck {
 public:
  SamplingCheck(const Profile& profile, const Expectations& expected, const Scope& scope,
                std::vector<Warning>& out)
      : profile_(profile),
        scope_(scope),
        longest_gap_(
            std::max(expected.gap_milliseconds, expected.gap_intervals * profile.meta.interval)),
        out_(out) {}

  void run(Span sampled) {
    IndexedVector<ProcessIndex, std::vector<const Thread*>> threads(profile_.processes.size());
    for (const ThreadIndex thread : profile_.threads.indices()) {
      if (scope_.has_thread[thread]) {
        threads[profile_.threads[thread].process].push_back(&profile_.threads[thread]);
      }
    }
    // The parent starts its profiler first, and only then tells its children to.
    const double stated =
        std::fmax(profile_.meta.profiling_start, profile_.processes.front().profiling_start);
    const Span recording{std::isnan(stated) ? sampled.start : stated,
                         std::fmin(profile_.meta.profiling_end, sampled.end)};
    for (const ProcessIndex process : threads.indices()) {
      if (!threads[process].empty()) {
        check_process(process, threads[process], recording);
      }
    }
  }

 private:
  void check_process(ProcessIndex index, const std::vector<const Thread*>& threads,
                     Span recording) {
    const Process& process = profile_.processes[index];
    process_ = index;
    Span due{forever, -forever};
    std::vector<Span> steady;
    for (const Thread* thread : threads) {
      due = {std::min(due.start, thread->register_time),
             std::max(due.end, std::fmin(thread->unregister_time, forever))};
      add_steady_runs(thread->samples.time, steady);
    }
    const TimeSet covered(std::move(steady));
    due = {std::max({due.start, recording.start, process.start_time}),
           std::fmin(std::min(due.end, recording.end),
                     std::fmin(process.shutdown_time, process.profiling_end))};
    if (const double lost = process.earliest_content - process.profiling_start;
        lost > longest_gap_) {
      if (scope_.times.overlaps({process.profiling_start, process.earliest_content})) {
        out_.push_back({"buffer-wrapped",
                        fmt::format("the buffer of {} wrapped, so its first {:.0f} ms are lost",
                                    describe(process), lost)});
      }
      due.start = std::max(due.start, process.earliest_content);
    }
    if (!profile_.meta.markers_share_clock) {
      due = covered.empty() ? Span{0, 0} : covered.hull();
    }
    const TimeSet awake = TimeSet(due).without(pauses_of(profile_, index));
    std::vector<Span> holes = awake.without(covered).spans();
    std::erase_if(holes, [&](Span hole) { return hole.length() <= longest_gap_; });
    // Harnesses stop sampling, unrecorded, before they collect.
    if (!holes.empty() && !covered.empty() && holes.back().end == due.end &&
        !spoiled_by(holes.back())) {
      holes.pop_back();
    }
    // A stray sample or two often comes before the unwinder is ready.
    double ready = covered.empty() ? forever : covered.hull().start;
    auto hole = holes.begin();
    for (; hole != holes.end() && hole->start - ready <= stray_intervals * profile_.meta.interval;
         ++hole) {
      ready = hole->end;
    }
    if (hole != holes.begin()) {
      report_late_start(process, {awake.hull().start, ready}, covered);
      holes.erase(holes.begin(), hole);
    }
    std::erase_if(holes, [&](Span hole) { return !scope_.times.overlaps(hole); });
    report_gaps(process, holes);
  }

  void add_steady_runs(const std::vector<double>& times, std::vector<Span>& runs) const {
    for (std::size_t first = 0, next = 1; first < times.size(); ++next) {
      if (next == times.size() || times[next] - times[next - 1] > longest_gap_) {
        runs.push_back({times[first], std::nextafter(times[next - 1], forever)});
        first = next;
      }
    }
  }

  void report_late_start(const Process& process, Span hole, const TimeSet& covered) {
    if (!scope_.times.overlaps(hole)) {
      return;
    }
    const auto spoiled = spoiled_by(hole);
    const std::string what = covered.overlaps({hole.end, forever})
                                 ? fmt::format("began sampling {:.0f} ms late", hole.length())
                                 : fmt::format("did not sample in its {:.0f} ms", hole.length());
    out_.push_back({"late-start",
                    fmt::format("{} {}{}", describe(process), what, place(hole, spoiled)),
                    !spoiled});
  }

  /// One warning for the gaps that matter, and one note for the others.
  void report_gaps(const Process& process, const std::vector<Span>& holes) {
    for (const bool is_note : {false, true}) {
      std::vector<Span> alike = holes;
      std::erase_if(alike, [&](Span hole) { return spoiled_by(hole).has_value() == is_note; });
      if (alike.empty()) {
        continue;
      }
      const Span longest = std::ranges::max(alike, {}, &Span::length);
      const std::string others =
          alike.size() == 1 ? "" : fmt::format("; the longest of {} such gaps", alike.size());
      out_.push_back({"sampling-gap",
                      fmt::format("{} has no samples for {:.0f} ms{}{}", describe(process),
                                  longest.length(), place(longest, spoiled_by(longest)), others),
                      is_note});
    }
  }

  static std::string place(Span hole, const std::optional<std::string>& spoiled) {
    return fmt::format(
        " (from {:.0f} to {:.0f} ms), {}", hole.start, hole.end,
        spoiled.value_or("outside any page load or measured interval that it served"));
  }

  /// What a hole falls in, in words. Markers are first looked at here.
  std::optional<std::string> spoiled_by(Span hole) {
    if (!spoilage_) {
      // A page may mark anything; its marks are the measurement once the user says so.
      spoilage_.emplace(profile_, scope_.is_measured_only ? PageMarks::count : PageMarks::ignore);
    }
    const TimeSet selected = TimeSet(hole).intersection(scope_.times);
    for (const Span part : selected.spans()) {
      if (auto words = spoilage_->of(process_, part)) {
        return words;
      }
    }
    return std::nullopt;
  }

  const Profile& profile_;
  const Scope& scope_;
  double longest_gap_;
  std::vector<Warning>& out_;
  ProcessIndex process_;  ///< The one being checked.
  std::optional<Spoilage> spoilage_;
};

/// The log has, for each process that gathers, events of the form [time, text, pid, ...].
void check_gathering(const Profile& profile, std::vector<Warning>& out) {
  std::set<std::string> awaited;
  for (const json::Member& gatherer : json::Value(profile.gathering_log).members()) {
    for (const json::Value& event : gatherer.value["events"].elements()) {
      const std::vector<json::Value> fields = event.elements();
      const auto words = std::ranges::find_if(fields, &json::Value::is_string);
      if (fields.end() - words < 2) {
        continue;
      }
      const std::string text = words->text();
      const std::string pid = std::next(words)->text();
      if (text.starts_with("Waiting for pending profile")) {
        awaited.insert(pid);
      } else if (text.starts_with("Got profile from pid")) {
        awaited.erase(pid);
      } else if (text.starts_with("Discarded")) {
        awaited.erase(pid);
        out.push_back({"missing-process", "the browser discarded the profile of pid " + pid});
      }
    }
  }
  for (const Process& process : profile.processes) {
    awaited.erase(process.pid);
  }
  for (const std::string& pid : awaited) {
    out.push_back({"missing-process", "the profile of pid " + pid + " never reached the browser"});
  }
}

}  // namespace

std::vector<Warning> health_warnings(const Profile& profile, const Expectations& expected,
                                     const Scope& scope) {
  std::vector<Warning> warnings;
  std::set<std::string_view> sampled_threads;
  for (const ThreadIndex index : profile.threads.indices()) {
    if (const Thread& thread = profile.threads[index];
        scope.has_thread[index] && std::ranges::any_of(thread.samples.time, [&](double time) {
          return scope.times.contains(time);
        })) {
      sampled_threads.insert(thread.name);
    }
  }
  if (sampled_threads.empty()) {
    // Its reader may have said so, and why.
    if (std::ranges::count(profile.warnings, "no-samples", &Warning::code) == 0) {
      warnings.push_back({"no-samples", sample_count(profile) == 0
                                            ? "it has no samples"
                                            : "what is selected has no samples"});
    }
  } else if (const TimeSet sampled = sampled_range(profile);
             profile.meta.has_times && profile.meta.samples_idle_threads && !sampled.empty()) {
    SamplingCheck(profile, expected, scope, warnings).run(sampled.hull());
  }
  check_gathering(profile, warnings);
  for (const std::string& name : expected.threads) {
    if (!sampled_threads.contains(name)) {
      warnings.push_back({"missing-thread", "no thread named \"" + name + "\" was sampled"});
    }
  }
  return warnings;
}

}  // namespace symbolicate
