#include <map>

#include "base/errors.h"
#include "symbolicate/analysis.h"
#include "symbolicator/analyses/health.h"
#include "symbolicator/output/outputs.h"
#include "symbolicator/pipeline.h"
#include "symbolicator/transforms/merge.h"
#include "symbolicator/transforms/select.h"
#include "symbolicator/transforms/split.h"

namespace symbolicate {
namespace {

/// By the name of each part, what is wrong with the sampling in its own time.
using PartWarnings = std::map<std::string, std::vector<Warning>>;

PartWarnings warnings_by_part(const Profile& profile, std::span<const Part> parts,
                              const Selection& selection) {
  PartWarnings warnings;
  Scope scope = Selector(selection).scope_of(profile);
  const TimeSet selected = scope.times;
  for (const Part& part : parts) {
    scope.times = selected.intersection(TimeSet(part.span));
    warnings[part.name] = health_warnings(profile, {}, scope);
  }
  return warnings;
}

/// A job, from its inputs to its outputs.
class JobRun {
 public:
  JobRun(const Symbolicator& symbolicator, const Job& job)
      : job_(job),
        session_(symbolicator),
        batch_(open_inputs(session_, job.inputs)),
        destination_(job, session_, batch_),
        format_(*destination_.target().format),
        outputs_((format_.write != nullptr ? file_outputs : run_report)(
            {job, batch_, session_.budget, destination_})),
        steps_{job.selection, job.gates, format_.format == Format::original,
               wanted_metric(job.metric, job.cpu)} {
    if (steps_.for_rewriting && (job.split_pages || !selects_all(job.selection))) {
      throw UsageError(
          "the format `original` changes only names; it cannot split, select or filter");
    }
  }

  Report each_profile() {
    std::vector<std::vector<Part>> parts(batch_.files.size());
    std::vector<PartWarnings> part_warnings(batch_.files.size());
    steps_.for_pprof = format_.format == Format::pprof && !job_.split_pages &&
                       selects_all(job_.selection) && steps_.metric.empty();
    steps_.inspect = [&](Item& item) {
      if (steps_.for_rewriting && !item.profile.rewriter) {
        throw UsageError(item.file.file.location +
                         ": the format `original` cannot rewrite this input; use processed, jslb, "
                         "folded, pprof, flamegraph or html");
      }
      if (job_.split_pages) {
        parts[item.index] = find_parts(item.profile);
      }
      if (job_.split_pages && format_.format == Format::html) {
        part_warnings[item.index] =
            warnings_by_part(item.profile, parts[item.index], job_.selection);
      }
    };
    steps_.consume = [&](Item& item) {
      const auto add = [&](const Profile& profile, const Part& part) {
        session_.check_cancelled();
        outputs_->add(item.index,
                      {profile, item.symbols, destination_.name_for(item.file, part.name),
                       destination_.page_for(item.file), part.name,
                       part.title.empty() ? item.file.relative_path : part.title,
                       part_warnings[item.index][part.name]});
      };
      if (job_.split_pages) {
        split(item.profile, parts[item.index], item.report.warnings, add);
      } else {
        add(item.profile, {});
      }
    };
    steps_.commit = [&](std::size_t index, ProfileReport& own) { outputs_->commit(index, own); };
    return finish(process_batch(session_, batch_, steps_));
  }

  Report merged(MergeMode mode) {
    if (steps_.for_rewriting || job_.split_pages) {
      throw UsageError("a merge can be neither split nor written in the format `original`");
    }
    std::vector<Profile> read(batch_.files.size());
    std::vector<Profile> profiles;
    steps_.consume = [&](Item& item) {
      item.profile.warnings =
          item.report.warnings;  // Once merged, its holes can no longer be found.
      read[item.index] = std::move(item.profile);
    };
    steps_.commit = [&](std::size_t index, ProfileReport&) {
      profiles.push_back(std::move(read[index]));
    };
    Report report = process_batch(session_, batch_, steps_);
    try {
      if (!profiles.empty()) {
        write_merged(merge_profiles(std::move(profiles), mode, report.warnings), report);
      }
    } catch (...) {
      report.errors.push_back("cannot merge: " + describe_failure());
    }
    return finish(std::move(report));
  }

 private:
  void write_merged(const Profile& profile, Report& report) {
    const FileName name{"merged", destination_.target().extension("")};
    outputs_->add(0, {profile, {}, name, name.stem, "", title_of(batch_)});
    ProfileReport written;
    outputs_->commit(0, written);
    std::ranges::move(written.warnings, std::back_inserter(report.warnings));
    for (ProfileReport& source : report.profiles) {
      if (source.status != ProfileStatus::failed) {
        source.outputs = written.outputs;
      }
    }
  }

  Report finish(Report report) {
    // Freeing a large scratch copy of symbols takes a while, so it is done meanwhile.
    auto closing = session_.budget.start([this] { const auto done = std::move(session_.search); });
    outputs_->finish(report);
    destination_.finish(report);
    closing.wait();
    if (auto warning = session_.scratch.remove()) {
      report.warnings.push_back(std::move(*warning));
    }
    return report;
  }

  const Job& job_;
  Session session_;
  const Batch batch_;
  Destination destination_;
  const OutputFormat& format_;
  std::unique_ptr<Outputs> outputs_;
  Steps steps_;
};

}  // namespace

Report Symbolicator::run(const Job& job) const { return JobRun(*this, job).each_profile(); }

Report merge(const Symbolicator& symbolicator, const Job& job, MergeMode mode) {
  return JobRun(symbolicator, job).merged(mode);
}

}  // namespace symbolicate
