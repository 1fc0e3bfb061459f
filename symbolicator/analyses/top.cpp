#include <algorithm>
#include <array>

#include "base/json/writer.h"
#include "model/call_tree.h"
#include "symbolicate/analysis.h"
#include "symbolicator/analyses/digest.h"
#include "symbolicator/analyses/tables.h"

namespace symbolicate {
namespace {

CallTree::Naming naming_of(RankBy by) {
  using Naming = CallTree::Naming;
  constexpr std::array namings{Naming::function, Naming::library, Naming::file,    Naming::line,
                               Naming::thread,   Naming::process, Naming::category};
  return namings.at(static_cast<std::size_t>(by));
}

}  // namespace

Ranking top(const Symbolicator& symbolicator, const TopJob& job) {
  Session session(symbolicator);
  const Batch batch = open_inputs(session, job.inputs);
  const RankBy by = job.by_library ? RankBy::library : job.by;
  const CallTree::Naming naming = naming_of(by);
  const std::string metric = wanted_metric(job.metric, job.cpu);
  std::vector<std::string> metrics;
  Costs costs;
  Report report = digest_batch(
      session, batch, {.selection = job.selection, .gates = job.gates, .metric = metric},
      [&](Item& item) {
        return std::pair(Costs(CallTree(item.profile, metric, naming)), metrics_of(item.profile));
      },
      [&](std::size_t, const auto& own) {
        costs.add(own.first);
        for (const Metric& its : own.second) {
          if (std::ranges::count(metrics, its.name) == 0) {
            metrics.push_back(its.name);
          }
        }
      });
  Ranking ranking = rank(costs, costs.rows.size());
  ranking.report = std::move(report);
  ranking.metrics = std::move(metrics);
  ranking.by = by;
  for (Cost& cost : ranking.functions) {
    if (by == RankBy::thread) {
      std::swap(cost.process, cost.library);
    }
  }
  if (job.sort == SortBy::total) {
    std::ranges::stable_sort(ranking.functions, std::greater(), &Cost::total);
  }
  return ranking;
}

std::string to_json(const Ranking& ranking) {
  json::Writer out;
  out.begin_object().key("unit").string(ranking.unit).key("total").number(ranking.total);
  out.key("metric").string(ranking.metric);
  out.key("metrics").array(ranking.metrics, [&](const std::string& name) { out.string(name); });
  out.key("functions").array(ranking.functions, [&](const Cost& cost) {
    out.begin_object().key("name").string(cost.name).key("library").string_or_null(cost.library);
    if (ranking.by == RankBy::line || !cost.file.empty()) {
      out.key("file").string_or_null(cost.file).key("line");
      cost.line == 0 ? out.null() : out.integer(cost.line);
    }
    if (ranking.by == RankBy::thread) {
      out.key("process").string(cost.process);
    }
    out.key("self").number(cost.self).key("total").number(cost.total).end_object();
  });
  return std::string(out.end_object().text()) + "\n";
}

std::string to_text(const Ranking& ranking, std::size_t rows) {
  TextDocument document;
  if (!ranking.functions.empty()) {
    describe_ranking(document, ranking, rows);
  }
  return std::move(document.text);
}

}  // namespace symbolicate
