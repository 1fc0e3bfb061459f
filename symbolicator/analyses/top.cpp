#include "base/json/writer.h"
#include "model/call_tree.h"
#include "symbolicate/analysis.h"
#include "symbolicator/analyses/digest.h"
#include "symbolicator/analyses/tables.h"

namespace symbolicate {

Ranking top(const Symbolicator& symbolicator, const TopJob& job) {
  Session session(symbolicator);
  const Batch batch = open_inputs(session, job.inputs);
  const auto naming = job.by_library ? CallTree::Naming::library : CallTree::Naming::function;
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
  return ranking;
}

std::string to_json(const Ranking& ranking) {
  json::Writer out;
  out.begin_object().key("unit").string(ranking.unit).key("total").number(ranking.total);
  out.key("metric").string(ranking.metric);
  out.key("metrics").array(ranking.metrics, [&](const std::string& name) { out.string(name); });
  out.key("functions").array(ranking.functions, [&](const Cost& cost) {
    out.begin_object().key("name").string(cost.name).key("library").string_or_null(cost.library);
    out.key("self").number(cost.self).key("total").number(cost.total).end_object();
  });
  return std::string(out.end_object().text()) + "\n";
}

std::string to_text(const Ranking& ranking, std::size_t rows) {
  TextDocument document;
  describe_ranking(document, ranking, rows);
  return std::move(document.text);
}

}  // namespace symbolicate
