#include "base/json/writer.h"
#include "model/call_tree.h"
#include "symbolicate/analysis.h"
#include "symbolicator/analyses/digest.h"
#include "symbolicator/analyses/tables.h"

namespace symbolicate {

Ranking top(const Symbolicator& symbolicator, const TopJob& job) {
  Session session(symbolicator.options());
  const Batch batch = open_inputs(session, job.inputs);
  const auto naming = job.by_library ? CallTree::Naming::library : CallTree::Naming::function;
  const Weighing weighing = job.cpu ? Weighing::cpu : Weighing::recorded;
  Costs costs;
  Report report = digest_batch(
      session, batch, {.selection = job.selection, .gates = job.gates, .wants_cpu = job.cpu},
      [&](Item& item) { return Costs(CallTree(item.profile, weighing, naming)); },
      [&](std::size_t, const Costs& own) { costs.add(own); });
  Ranking ranking = rank(costs, costs.rows.size());
  ranking.report = std::move(report);
  return ranking;
}

std::string to_json(const Ranking& ranking) {
  json::Writer out;
  out.begin_object().key("unit").string(ranking.unit).key("total").number(ranking.total);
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
