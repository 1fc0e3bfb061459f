#include "symbolicator/analyses/tables.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

using Kind = Column::Kind;

Table warnings_table() {
  return {{{"", Kind::words}, {"Profile", Kind::prose}, {"What", Kind::prose}}};
}

void add_warning(Table& table, const std::string& where, const Warning& warning) {
  table.rows.push_back(
      {{warning.note ? "note" : warning.code, warning.note ? Tone::muted : Tone::bad},
       {where},
       {warning.message}});
}

void add_warnings(Table& table, std::span<const ProfileReport> profiles) {
  for (const ProfileReport& profile : profiles) {
    const std::string where = std::string(base_name(profile.input)) +
                              (profile.member.empty() ? "" : ": " + profile.member);
    if (profile.status == ProfileStatus::failed) {
      add_warning(table, where, {"failed", profile.error});
    }
    for (const Warning& warning : profile.warnings) {
      add_warning(table, where, warning);
    }
  }
}

void finish_warnings(Document& document, Table table) {
  constexpr std::size_t most_rows = 100;
  const std::size_t count = table.rows.size();
  if (count == 0) {
    return;
  }
  std::ranges::stable_partition(table.rows,
                                [](const auto& row) { return row.front().tone == Tone::bad; });
  table.rows.resize(std::min(count, most_rows));
  document.heading("Warnings");
  document.table(table);
  if (count > most_rows) {
    document.paragraph("And " + format_count(count - most_rows, "other") + ".", Tone::muted);
  }
}

std::string reason_for(const ModuleReport& module) {
  std::string reason = module.file.empty() ? module.source : module.file;
  const auto add = [&](const std::string& text) { reason += (reason.empty() ? "" : "; ") + text; };
  for (const Attempt& attempt : module.tried) {
    if (module.source.empty()) {
      add(attempt.source + ": " + attempt.outcome);
    }
  }
  for (const Warning& warning : module.warnings) {
    add(warning.message);
  }
  if (!module.cause.empty()) {
    add("why: " + module.cause + "; remedy: " + module.remedy);
  }
  return reason;
}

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
  double most = 0;
  for (const Cost& cost : shown) {
    most = std::max(most, cost.self);
  }
  for (const Cost& cost : shown) {
    auto& row = table.rows.emplace_back(std::vector<Cell>{
        {format_share(cost.self, ranking.total), Tone::plain, most > 0 ? cost.self / most : 0},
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

void describe_warnings(Document& document, const Report& report) {
  Table table = warnings_table();
  for (const std::string& error : report.errors) {
    add_warning(table, "", {"failed", error});
  }
  for (const std::string& gate : report.failed_gates) {
    add_warning(table, "", {"gate", gate});
  }
  for (const Warning& warning : report.warnings) {
    add_warning(table, "", warning);
  }
  add_warnings(table, report.profiles);
  finish_warnings(document, std::move(table));
}

void describe_warnings(Document& document, std::span<const ProfileReport> profiles) {
  Table table = warnings_table();
  add_warnings(table, profiles);
  finish_warnings(document, std::move(table));
}

void describe_modules(Document& document, const Report& report) {
  if (report.modules.empty()) {
    return;
  }
  Table table{{{"Module", Kind::name},
               {"Status", Kind::words},
               {"Of all frames"},
               {"Named"},
               {"Addresses"},
               {"Source, or what was tried", Kind::prose}}};
  for (const ModuleReport& module : report.modules) {
    const bool is_resolved = module.status == ModuleStatus::resolved &&
                             (module.cause.empty() || module.unnamed_share < module.share / 10);
    table.rows.push_back(
        {{module.name},
         {std::string(to_string(module.status)), is_resolved ? Tone::good : Tone::bad},
         {format_share(module.share, 100), Tone::plain, module.share / 100},
         {module.share > 0 ? format_share(module.share - module.unnamed_share, module.share) : ""},
         {format_amount(static_cast<double>(module.resolved)) + " of " +
              format_amount(static_cast<double>(module.addresses)),
          Tone::muted},
         {reason_for(module), Tone::muted}});
  }
  document.heading("Symbols");
  document.table(table);
}

}  // namespace symbolicate
