#include <fmt/core.h>

#include "base/errors.h"
#include "base/json/writer.h"
#include "symbolicator/analyses/diff_views.h"
#include "symbolicator/analyses/digest.h"
#include "symbolicator/output/destination.h"

namespace symbolicate {
namespace {

struct Run {
  Costs costs;
  double interval;
  CallTree tree;
};

void check_gate(double most_percent, Comparison& comparison) {
  std::size_t untested = 0;
  for (const PageChange& page : comparison.pages) {
    const double percent = 100 * page.total.difference() / page.total.before;
    untested += page.total.margin ? 0U : 1U;
    if (page.total.significant() && percent > most_percent) {
      comparison.report.failed_gates.push_back(fmt::format(
          "{} is {:.1f}% slower, more than the {}% allowed", page.name, percent, most_percent));
    }
  }
  if (untested > 0) {
    comparison.report.warnings.push_back(
        {"no-repeats",
         fmt::format("the gate cannot tell a rise from noise in {} of {} pages, which "
                     "have one run on a side",
                     untested, comparison.pages.size())});
  }
}

void write_output(const DiffJob& job, const DiffFormat& format, const Batch& batch,
                  const Comparer& comparer, Comparison& comparison) {
  const std::string title = own_name(batch.inputs[0].name) + " → " + own_name(batch.inputs[1].name);
  try {
    std::string bytes;
    StringSink sink(bytes);
    format.write({comparison, comparer, title}, sink);
    sink.finish();
    write_file_atomically(job.output, bytes);
    comparison.report.output = job.output;
  } catch (...) {
    comparison.report.errors.push_back(describe_failure());
  }
}

void write_change(const Change& change, json::Writer& out) {
  const double margin = change.margin.value_or(no_value);
  out.key("before").number(change.before).key("after").number(change.after);
  out.key("change").number(change.difference());
  out.key("low").number(change.difference() - margin);
  out.key("high").number(change.difference() + margin);
  out.key("significant").boolean(change.significant());
}

void write_functions(const std::vector<FunctionChange>& functions, json::Writer& out) {
  out.key("functions").array(functions, [&](const FunctionChange& function) {
    const auto& [name, self, total] = function;
    write_change(self, out.begin_object().key("name").string(name));
    write_change(total, out.key("total").begin_object());
    out.end_object().key("status");
    out.string_or_null(total.before == 0 ? "new" : (total.after == 0 ? "vanished" : ""));
    out.end_object();
  });
}

}  // namespace

Comparison diff(const Symbolicator& symbolicator, const DiffJob& job) {
  const DiffFormat* const format = job.output.empty() ? nullptr : &diff_format_of(job.output);
  Session session(symbolicator);
  const Batch batch = open_inputs(session, std::vector{job.before, job.after});
  refuse_to_replace(job.output, identities_of_inputs(batch, session.options));
  const std::string wanted = wanted_metric(job.metric, job.cpu);
  const std::string metric = wanted.empty() ? std::string(derived_metric::time) : wanted;
  Comparer comparer;
  Comparison comparison;
  comparison.report = digest_batch(
      session, batch, {.selection = job.selection, .gates = job.gates, .metric = metric},
      [&](Item& item) {
        CallTree tree(item.profile, metric, CallTree::Naming::bare_name);
        return Run{Costs(tree), item.profile.meta.interval,
                   format != nullptr && format->needs_trees ? std::move(tree) : CallTree()};
      },
      [&](std::size_t index, const Run& run) {
        const InputFile& file = batch.files[index];
        comparer.add_run(file.input == 0 ? Side::before : Side::after,
                         page_of(split_extension(file.relative_path).stem), run.costs, run.interval,
                         run.tree);
      });
  comparer.compare(comparison);
  if (comparison.pages.empty()) {
    comparison.report.errors.emplace_back("no page is on both sides, so nothing is compared");
    return comparison;
  }
  if (constexpr double least_coverage = 95; comparison.report.coverage < least_coverage) {
    comparison.report.warnings.push_back(
        {"unnamed-frames",
         "many frames have no name, and the addresses of two builds do not compare; "
         "the pages' totals still do"});
  }
  if (job.fail_above) {
    check_gate(*job.fail_above, comparison);
  }
  if (format != nullptr) {
    write_output(job, *format, batch, comparer, comparison);
  }
  return comparison;
}

std::string to_json(const Comparison& comparison) {
  json::Writer out;
  out.begin_object().key("pages").array(comparison.pages, [&](const PageChange& page) {
    out.begin_object().key("name").string(page.name);
    out.key("runs_before").integer(page.runs_before).key("runs_after").integer(page.runs_after);
    write_change(page.total, out);
    write_functions(page.functions, out);
    out.end_object();
  });
  write_functions(comparison.functions, out);
  return std::string(out.end_object().text()) + "\n";
}

}  // namespace symbolicate
