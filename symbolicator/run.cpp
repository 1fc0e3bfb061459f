#include "symbolicate/symbolicator.h"
#include "symbolicator/output/destination.h"
#include "symbolicator/pipeline.h"

namespace symbolicate {

Report Symbolicator::run(const Job& job) const {
  Session session(options_);
  const Batch batch = open_inputs(session, job.inputs);
  Destination destination(job, session, batch);
  const OutputFormat& format = *destination.target().format;
  std::vector<std::vector<Staged>> staged(batch.files.size());

  Steps steps{job.selection, job.gates, format.format == Format::original};
  steps.inspect = [&](Item& item) {
    if (steps.for_rewriting && !item.profile.rewriter) {
      throw UsageError(item.file.file.location +
                       ": --format original cannot rewrite this format; use processed, folded, "
                       "pprof, flamegraph or html");
    }
  };
  steps.consume = [&](Item& item) {
    const WriteContext context{job, item.symbols, session.workers, item.file.relative_path};
    staged[item.index].push_back(destination.stage(
        destination.name_for(item.file), [&](Sink& out) { format.write(item.profile, context, out); }));
  };
  steps.commit = [&](std::size_t index, ProfileReport& report) {
    for (Staged& output : staged[index]) {
      report.outputs.push_back(destination.publish(std::move(output)));
    }
  };

  Report report = process_batch(session, batch, steps);
  destination.finish(report);
  if (auto warning = session.scratch.remove()) {
    report.warnings.push_back(std::move(*warning));
  }
  return report;
}

}  // namespace symbolicate
