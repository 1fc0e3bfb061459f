#include "symbolicator/analyses/tables.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "base/text.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

using Kind = Column::Kind;

}  // namespace

Ranking rank(const Costs& costs, std::size_t rows) {
  Ranking ranking{.unit = costs.metric.unit.empty() ? "samples" : costs.metric.unit,
                  .total = costs.sum,
                  .metric = costs.metric.name};
  std::vector<Index> order = costs.ranked();
  order.resize(std::min(rows, order.size()));
  for (const Index row : order) {
    const NameTable::Entry entry = costs.names.entry(row);
    ranking.functions.push_back({std::string(entry.name), std::string(entry.library),
                                 costs.rows[row].self, costs.rows[row].total,
                                 std::string(entry.script), entry.line});
  }
  return ranking;
}

void describe_ranking(Document& document, const Ranking& ranking, std::size_t rows) {
  const auto shown = std::span(ranking.functions).first(std::min(rows, ranking.functions.size()));
  const auto home_of = [&](const Cost& cost) {
    if (cost.file.empty() || ranking.by != RankBy::function) {
      return cost.library + cost.process;
    }
    return std::string(base_name(cost.file)) +
           (cost.line == 0 ? "" : ":" + std::to_string(cost.line));
  };
  const bool has_homes =
      std::ranges::any_of(shown, [&](const Cost& cost) { return !home_of(cost).empty(); });
  Table table{{{"Self"}, {ranking.unit}, {"Total"}, {ranking.unit}, {"Name", Kind::name}}};
  if (has_homes) {
    table.columns.insert(table.columns.end() - 1,
                         {ranking.by == RankBy::thread ? "Process" : "Library", Kind::name});
  }
  for (const Cost& cost : shown) {
    auto& row =
        table.rows.emplace_back(std::vector<Cell>{{format_share(cost.self, ranking.total)},
                                                  {format_amount(cost.self), Tone::muted},
                                                  {format_share(cost.total, ranking.total)},
                                                  {format_amount(cost.total), Tone::muted}});
    if (has_homes) {
      row.push_back({home_of(cost), Tone::muted});
    }
    row.push_back({cost.name});
  }
  document.table(table);
}

void describe_grouped_warnings(Document& document, const Report& report) {
  constexpr std::size_t most_groups = 8;
  constexpr std::size_t longest_example = 200;
  struct Group {
    std::string code, example;
    std::size_t count = 0;
  };
  std::vector<Group> groups;
  const auto add = [&](const std::string& code, const std::string& message) {
    const auto group = std::ranges::find(groups, code, &Group::code);
    ++(group == groups.end() ? groups.emplace_back(Group{code, message}) : *group).count;
  };
  const auto add_all = [&](const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
      if (!warning.note) {
        add(warning.code, warning.message);
      }
    }
  };
  for (const std::string& error : report.errors) {
    add("failed", error);
  }
  for (const std::string& gate : report.failed_gates) {
    add("gate", gate);
  }
  add_all(report.warnings);
  for (const ProfileReport& profile : report.profiles) {
    if (profile.status == ProfileStatus::failed) {
      add("failed", profile.error);
    }
    add_all(profile.warnings);
  }
  Table table{{{"", Kind::words}, {"Times"}, {"The first", Kind::prose}}};
  for (const auto& [code, example, count] : groups | std::views::take(most_groups)) {
    table.rows.push_back({{code}, {std::to_string(count)}, {shorten(example, longest_example)}});
  }
  if (!groups.empty()) {
    document.table(table);
  }
  if (groups.size() > most_groups) {
    document.paragraph("And " + format_count(groups.size() - most_groups, "other kind") + ".");
  }
}

}  // namespace symbolicate
