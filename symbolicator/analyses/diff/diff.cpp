#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.h"
#include "symbolicator/analyses/diff/gate.h"
#include "symbolicator/analyses/diff/outputs.h"
#include "symbolicator/analyses/digest.h"
#include "symbolicator/output/destination.h"

namespace symbolicate {
namespace {

/// Unless told otherwise, time is compared and not counts, so that sampling rates may differ.
std::string metric_to_compare(const Profile& profile, const std::string& wanted) {
  const bool counts_time = wanted.empty() && find_metric(profile, "")->name == "samples" &&
                           find_metric(profile, derived_metric::time);
  return counts_time ? std::string(derived_metric::time) : wanted;
}

/// What one sample weighs, or failing that, a weight too small to matter.
double resolution_of(const Profile& profile, const Metric& metric,
                     const std::vector<CallTree::Leaves>& parts) {
  if (metric.unit == "samples" || (metric.unit == "ms" && profile.meta.samples_measure_time)) {
    return metric.unit == "ms" ? profile.meta.interval : 1;
  }
  double least = forever, sum = 0;
  for (const CallTree::Leaves& leaves : parts) {
    for (const auto& [node, weight] : leaves) {
      least = std::min(least, std::abs(weight));
      sum += std::abs(weight);
    }
  }
  return sum > 0 ? std::min(least, sum / 1000) : 1;
}

struct WeighedProfile {
  CallTree tree;
  std::vector<CallTree::Leaves> leaves{};  ///< Of each part.
  double resolution = 1;
  LibraryNames system_libraries{};
  std::string measure{};  ///< What its weights are, in words. Only the same can be compared.
  bool counts_waiting = false;
  SampleTree lines{};
};

WeighedProfile weigh(const Profile& profile, const std::string& wanted,
                     const std::vector<Part>& parts) {
  WeighedProfile own{CallTree(), std::vector<CallTree::Leaves>(parts.size()), 1,
                     system_libraries_of(profile)};
  Weigher weigher(profile, metric_to_compare(profile, wanted));
  const Metric& metric = weigher.metric();
  own.tree.adopt(metric);
  CallTreeBuilder builder(profile, CallTree::Naming::comparable, own.tree);
  for (const Thread& thread : profile.threads) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const auto [start, end] = parts[part].span;
      for (const auto& [stack, weight] : weigher.self_weights(thread, start, end)) {
        own.leaves[part].emplace_back(builder.node_of(thread, stack), weight);
      }
    }
  }
  own.resolution = resolution_of(profile, metric, own.leaves);
  own.counts_waiting = metric.name == derived_metric::time && profile.meta.samples_idle_threads;
  own.measure = metric.name == metric.unit ? metric.name : metric.name + " in " + metric.unit;
  if (metric.name == derived_metric::time || metric.name == derived_metric::cpu) {
    own.measure =
        own.counts_waiting && wanted == derived_metric::cpu ? "ms, waiting included" : "ms";
  } else if (metric.unit == "samples" && profile.meta.samples_measure_time) {
    own.measure = fmt::format("samples of {:.2g} ms", profile.meta.interval);
  }
  return own;
}

/// A comparison, from its inputs to its output.
class DiffRun {
 public:
  DiffRun(const Symbolicator& symbolicator, const DiffJob& job)
      : job_(job),
        metric_(wanted_metric(job.metric, job.cpu)),
        format_(job.output.empty() ? nullptr : &diff_format_of(job.output)),
        sources_(job.source),
        session_(symbolicator),
        batch_(open_inputs(session_, std::vector{job.before, job.after})),
        parts_(batch_.files.size()) {
    refuse_to_replace(job.output, identities_of_inputs(batch_, session_.options));
    comparison_.confidence = job.confidence;
  }

  Comparison run() && {
    Steps steps{.selection = job_.selection, .gates = job_.gates, .metric = metric_};
    steps.inspect = [&](Item& item) {
      parts_[item.index] = job_.split_pages ? find_parts(item.profile) : std::vector{Part{}};
    };
    comparison_.report = digest_batch(
        session_, batch_, steps,
        [&](Item& item) {
          if (job_.split_pages) {
            settle_parts(item.profile, parts_[item.index], item.report.warnings);
          }
          WeighedProfile own = weigh(item.profile, metric_, parts_[item.index]);
          if (format_ != nullptr && format_->shows_lines && item.file.input != 0) {
            own.lines = SampleTree(item.profile, own.tree.metric().name);
          }
          return own;
        },
        [&](std::size_t index, WeighedProfile own) { take(index, std::move(own)); });
    comparer_.compare(comparison_, session_.budget);
    report_what_is_untested(comparison_, job_.fail_above.has_value());
    if (comparison_.pages.empty()) {
      comparison_.report.errors.emplace_back(
          "no page is on both sides, so nothing is compared; pages pair by their paths, and the "
          "repeats of a page are named run1, run2 and so on");
      return std::move(comparison_);
    }
    warn();
    if (job_.fail_above) {
      check_gate(*job_.fail_above, comparison_);
    }
    if (format_ != nullptr) {
      write_output();
    }
    return std::move(comparison_);
  }

 private:
  void take(std::size_t index, WeighedProfile own) {
    if (measure_.empty()) {
      measure_ = own.measure;
      comparison_.metric = own.tree.metric().name;
      comparison_.unit = own.tree.metric().unit;
    } else if (measure_ != own.measure) {
      throw Error(
          fmt::format("it is weighed in {}, and the profiles before it in {}, which do not "
                      "compare",
                      own.measure, measure_));
    }
    lines_after_.add(own.lines);
    counts_waiting_ |= own.counts_waiting;
    const InputFile& file = batch_.files[index];
    PageNamer& namer = namers_.at(file.input);
    Comparer::Digest digest{
        std::move(own.tree), {}, own.resolution, std::move(own.system_libraries)};
    for (std::size_t part = 0; part < own.leaves.size(); ++part) {
      digest.pages.emplace_back(namer.name(file.relative_path, parts_[index][part]),
                                std::move(own.leaves[part]));
    }
    comparer_.add(file.input == 0 ? Side::before : Side::after, std::move(digest));
  }

  void warn() {
    std::vector<Warning>& warnings = comparison_.report.warnings;
    if (constexpr double least_coverage = 95; comparison_.report.coverage < least_coverage) {
      warnings.push_back({"unnamed-frames",
                          "many frames have no name, and the addresses of two builds do not "
                          "compare, so those frames count as their library"});
    }
    if (!job_.fail_above) {
      return;
    }
    if (const std::string& path = batch_.inputs[0].path;
        !path.empty() && path == batch_.inputs[1].path) {
      warnings.push_back({"weak-gate", "BEFORE and AFTER are the same, so no rise can show"});
    }
    if (counts_waiting_ && !job_.selection.measured_only && !job_.selection.between) {
      warnings.push_back({"waiting-counts",
                          "the totals include the time that threads wait, which dilutes a rise; "
                          "gate on CPU time, or leave idle samples out",
                          true});
    }
  }

  void write_output() {
    const std::string title =
        own_name(batch_.inputs[0].name) + " → " + own_name(batch_.inputs[1].name);
    try {
      std::string bytes;
      StringSink sink(bytes);
      format_->write({comparison_, comparer_, title, lines_after_, sources_}, sink);
      sink.finish();
      write_file_atomically(job_.output, bytes);
      comparison_.report.output = job_.output;
    } catch (...) {
      comparison_.report.errors.push_back(describe_failure());
    }
  }

  const DiffJob& job_;
  std::string metric_;
  const DiffFormat* format_;
  SourceFinder sources_;
  Session session_;
  const Batch batch_;
  std::vector<std::vector<Part>> parts_;  ///< Of each file.
  std::array<PageNamer, 2> namers_;
  Comparer comparer_;
  SampleTree lines_after_;
  std::string measure_;
  bool counts_waiting_ = false;
  Comparison comparison_;
};

}  // namespace

Comparison diff(const Symbolicator& symbolicator, const DiffJob& job) {
  if (!(job.confidence >= 50 && job.confidence < 100)) {
    throw UsageError("the confidence must be a percentage of at least 50, and below 100");
  }
  if (job.fail_above && !(*job.fail_above >= 0 && std::isfinite(*job.fail_above))) {
    throw UsageError("the rise to fail above must be a percentage of at least 0");
  }
  return DiffRun(symbolicator, job).run();
}

}  // namespace symbolicate
