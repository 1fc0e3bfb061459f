#include "symbolicator/pipeline.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/advice.h"
#include "formats/profiles/foreign.h"
#include "formats/profiles/reader.h"
#include "model/weigher.h"
#include "symbolicator/analyses/health.h"
#include "symbolicator/finder.h"
#include "symbolicator/resolver.h"
#include "symbolicator/transforms/filter.h"
#include "symbolicator/transforms/prune.h"
#include "symbolicator/transforms/select.h"

namespace symbolicate {
namespace {

void fail(ProfileReport& report, const std::string& cause) {
  report.status = ProfileStatus::failed;
  report.error = fmt::format("{}: {}{}{}", report.input, report.member,
                             report.member.empty() ? "" : ": ", cause);
}

void check_gates(const Gates& gates, Report& report) {
  if (gates.min_coverage && report.coverage < *gates.min_coverage) {
    report.failed_gates.push_back(fmt::format("coverage is {:.2f}%, below the {}% required",
                                              std::floor(report.coverage * 100) / 100,
                                              *gates.min_coverage));
  }
  for (const ModuleReport& module : report.modules) {
    if (gates.require_verified && module.status == ModuleStatus::unverified) {
      report.failed_gates.push_back(fmt::format("the symbols of {} are unverified", module.name));
    }
  }
}

class Pipeline {
 public:
  Pipeline(Session& session, const Batch& batch, const Steps& steps)
      : session_(session),
        batch_(batch),
        steps_(steps),
        selector_(steps.selection),
        filter_(steps.selection),
        slots_(batch.files.size()) {}

  Report run() {
    session_.options.progress({"profiles", 0, slots_.size()});
    session_.budget.for_each(slots_.size(), [&](std::size_t index) {
      session_.check_cancelled();
      slots_[index].report = process(index);
      commit_in_order(index);
    });
    if (!is_metric_known_ && !known_metrics_.empty()) {
      throw UsageError(fmt::format("there is no metric \"{}\"; the profiles have {}", steps_.metric,
                                   fmt::join(known_metrics_, ", ")));
    }
    Report report;
    std::size_t index = 0;
    for (std::size_t input = 0; input < batch_.inputs.size(); ++input) {
      const std::size_t first = report.profiles.size();
      const std::size_t first_slot = index;
      for (; index < slots_.size() && batch_.files[index].input == input; ++index) {
        if (auto& profile = slots_[index].report) {
          report.profiles.push_back(std::move(*profile));
        }
      }
      report_skipped(input, std::span(slots_).subspan(first_slot, index - first_slot), first,
                     report);
      advise(input, first, report);
      report_input(batch_.inputs[input], first, report);
    }
    tally_.finish(report);
    check_gates(steps_.gates, report);
    return report;
  }

 private:
  struct Slot {
    std::optional<ProfileReport> report;  ///< None for a file of another kind.
    std::string skipped;  ///< For a profile of a format that is not read: which it is.
    bool done = false;
  };

  std::optional<ProfileReport> process(std::size_t index) {
    const InputFile& file = batch_.files[index];
    const OpenInput& input = batch_.inputs[file.input];
    ProfileReport report{input.name, input.is_collection ? file.file.name : ""};
    try {
      const SearchFinder finder(session_.search, input.sources);
      auto profile = read_profile(file.file.open(), {.options = session_.options,
                                                     .budget = session_.budget,
                                                     .for_rewriting = steps_.for_rewriting,
                                                     .named_by_user = !input.is_collection,
                                                     .finder = &finder,
                                                     .file = &file.file,
                                                     .for_pprof = steps_.for_pprof,
                                                     .parts = file.parts});
      if (!profile) {
        return std::nullopt;
      }
      require_metric(*profile);
      report.warnings = profile->warnings;
      if (std::ranges::count(report.warnings, truncated_code, &Warning::code) > 0) {
        report.status = ProfileStatus::salvaged;
      }
      const Scope scope = selector_.scope_of(*profile);
      add_warnings(*profile, scope, report.warnings);
      ProfileSymbols symbols;
      Item item{index, file, *profile, symbols, report};
      if (steps_.inspect) {
        steps_.inspect(item);
      }
      selector_.apply(scope, *profile);
      symbols = resolve(session_, input.sources, *profile, tally_);
      prune_dropped_functions(*profile);
      filter_.apply(*profile, report.warnings);
      report.samples =
          static_cast<std::uint64_t>(std::clamp(sample_count(*profile) + 0.5, 0.0, 1e18));
      session_.check_cancelled();
      steps_.consume(item);
    } catch (const ForeignProfile& error) {
      if (input.is_collection) {
        slots_[index].skipped = report.member + ": " + error.what();
        return std::nullopt;
      }
      fail(report, error.what());
    } catch (...) {
      fail(report, describe_failure());
    }
    return report;
  }

  void require_metric(const Profile& profile) {
    const std::scoped_lock lock(metrics_mutex_);
    for (const Metric& metric : metrics_of(profile)) {
      if (std::ranges::count(known_metrics_, metric.name) == 0) {
        known_metrics_.push_back(metric.name);
      }
    }
    const Weigher throws_without_it(profile, steps_.metric);
    is_metric_known_ = true;
  }

  void add_warnings(const Profile& profile, const Scope& scope,
                    std::vector<Warning>& warnings) const {
    std::ranges::move(health_warnings(profile, steps_.expected, scope),
                      std::back_inserter(warnings));
    if (const auto metric = find_metric(profile, steps_.metric);
        steps_.metric == derived_metric::cpu && metric && metric->name != steps_.metric) {
      warnings.push_back(
          {"no-cpu-times", "it has no CPU times, so each sample counts in full", true});
    }
    warnings.insert(warnings.end(), scope.warnings.begin(), scope.warnings.end());
  }

  void commit_in_order(std::size_t finished) {
    const std::scoped_lock lock(mutex_);
    slots_[finished].done = true;
    for (; next_to_commit_ < slots_.size() && slots_[next_to_commit_].done; ++next_to_commit_) {
      auto& report = slots_[next_to_commit_].report;
      if (steps_.commit && report && report->status != ProfileStatus::failed) {
        try {
          steps_.commit(next_to_commit_, *report);
        } catch (...) {
          report->status = ProfileStatus::failed;  // Even if what follows ends the run.
          fail(*report, describe_failure());
        }
      }
    }
    session_.options.progress({"profiles", ++done_, slots_.size()});
  }

  /// Profiles that cannot be read are a failure only if their zip or directory has no others.
  void report_skipped(std::size_t input, std::span<const Slot> slots, std::size_t first,
                      Report& report) const {
    const std::string& name = batch_.inputs[input].name;
    const bool has_others = report.profiles.size() > first;
    for (const Slot& slot : slots) {
      if (!slot.skipped.empty() && has_others) {
        report.warnings.push_back({"unread-format", name + ": skipped " + slot.skipped});
      } else if (!slot.skipped.empty()) {
        fail(report.profiles.emplace_back(ProfileReport{name}), slot.skipped);
      }
    }
  }

  /// For a zip or directory that gave no usable profile, but holds a recording to convert first.
  void advise(std::size_t input, std::size_t first, Report& report) const {
    const OpenInput& open = batch_.inputs[input];
    // A Windows trace that was read and then failed has given its own reason.
    const auto leaves_open = [](const ProfileReport& it) {
      return it.status == ProfileStatus::failed && !ends_with_ignoring_case(it.member, ".etl");
    };
    if (!open.is_collection ||
        !std::ranges::all_of(std::span(report.profiles).subspan(first), leaves_open)) {
      return;
    }
    for (const InputFile& file : batch_.files) {
      const std::string advice =
          file.input == input ? advice_for_member(open.name + "/" + file.file.name) : "";
      if (!advice.empty()) {
        fail(report.profiles.emplace_back(ProfileReport{open.name}), advice);
        return;
      }
    }
  }

  /// What concerns an input as a whole, whose profiles are those of the report from `first`.
  static void report_input(const OpenInput& input, std::size_t first, Report& report) {
    if (input.is_part_of_another) {
      return;
    }
    if (first == report.profiles.size()) {
      const char* const usual =
          input.is_collection ? "holds no profile" : "not a profile of any format that we read";
      fail(report.profiles.emplace_back(ProfileReport{input.name}),
           !input.error.empty()        ? input.error
           : !input.truncation.empty() ? input.truncation
                                       : usual);
    } else if (!input.truncation.empty()) {
      // On its last profile, which is next to what was lost.
      ProfileReport& last = report.profiles.back();
      last.warnings.push_back({truncated_code, input.truncation});
      last.status = std::max(last.status, ProfileStatus::salvaged);
    }
  }

  Session& session_;
  const Batch& batch_;
  const Steps& steps_;
  const Selector selector_;
  const StackFilter filter_;
  Tally tally_;
  std::vector<Slot> slots_;
  std::mutex metrics_mutex_;
  std::vector<std::string> known_metrics_;
  bool is_metric_known_ = false;
  std::mutex mutex_;
  std::size_t next_to_commit_ = 0;
  std::size_t done_ = 0;
};

}  // namespace

std::string wanted_metric(const std::string& metric, bool cpu) {
  if (cpu && !metric.empty() && metric != derived_metric::cpu) {
    throw UsageError("CPU time and the metric \"" + metric + "\" cannot both be weighed by");
  }
  return cpu ? std::string(derived_metric::cpu) : metric;
}

Report process_batch(Session& session, const Batch& batch, const Steps& steps) {
  return Pipeline(session, batch, steps).run();
}

}  // namespace symbolicate
