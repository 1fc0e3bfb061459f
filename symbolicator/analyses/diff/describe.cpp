#include "symbolicator/analyses/diff/describe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include "base/text.h"
#include "symbolicator/views/markup.h"
#include "symbolicator/views/short_names.h"

namespace symbolicate {
namespace {

using ColumnKind = Column::Kind;

std::string with_sign(double value) { return (value > 0 ? "+" : "") + format_amount(value); }

Cell difference_of(const Change& change) {
  return {with_sign(change.difference()), tone_of(change)};
}

Cell interval_of(const Change& change) {
  if (!change.low || !change.high) {
    return {};
  }
  // Two or three runs hardly bound a rise from above.
  const bool is_open = *change.high > 20 * std::max(change.before, change.after);
  return {with_sign(*change.low) + (is_open ? " or more" : " to " + with_sign(*change.high)),
          Tone::muted};
}

Cell home_cell(const std::string& library, const std::string& script) {
  return {script.empty() ? library : std::string(base_name(script)), Tone::muted};
}

std::string some_of(const std::string& title, std::size_t shown, std::size_t all) {
  return all > shown
             ? fmt::format("{} ({} of {})", title, shown, format_amount(static_cast<double>(all)))
             : title;
}

/// A unit may come from a profile, and a heading is not escaped.
std::string per_run(std::string_view what, const Comparison& comparison) {
  std::string unit = comparison.unit;
  std::erase_if(unit, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != ' '; });
  return fmt::format("{}, in {}{} per run", what, comparison.metric == "cpu" ? "CPU " : "", unit);
}

void add_table(Document& document, const std::string& title, Table table, std::size_t rows) {
  if (table.rows.empty()) {
    return;
  }
  document.heading(some_of(title, rows, table.rows.size()));
  table.rows.resize(std::min(rows, table.rows.size()));
  for (std::size_t at = table.columns.size(); at-- > 0;) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row[at].text.empty(); })) {
      table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(at));
      for (std::vector<Cell>& row : table.rows) {
        row.erase(row.begin() + static_cast<std::ptrdiff_t>(at));
      }
    }
  }
  document.table(table);
}

/// The end of a path, without the frames that have no name.
std::string short_path(const std::vector<std::string>& path) {
  constexpr std::size_t most_names = 5;
  constexpr std::size_t longest_name = 40;
  std::string text;
  std::size_t names = 0;
  for (const std::string& name : path | std::views::reverse) {
    if (text.empty() || !name.starts_with('[')) {
      if (names++ == most_names) {
        return "… > " + text;
      }
      text.insert(0, short_name(name, longest_name) + (text.empty() ? "" : " > "));
    }
  }
  return text;
}

/// The functions of positive `weight`: the significant ones first, then the heaviest.
template <typename Judged, typename Weight>
void describe_functions(Document& document, const std::string& title,
                        const std::vector<FunctionChange>& functions, std::size_t rows,
                        Judged judged, Weight weight) {
  std::vector<const FunctionChange*> chosen;
  for (const FunctionChange& function : functions) {
    if (weight(function) > 1e-6) {
      chosen.push_back(&function);
    }
  }
  std::ranges::stable_sort(chosen, {}, [&](const FunctionChange* it) {
    return std::pair(!judged(*it).significant(), -weight(*it));
  });
  Table table{{{"Self before"},
               {"After"},
               {"Change"},
               {""},
               {"", ColumnKind::words},
               {"Total change"},
               {"In", ColumnKind::name},
               {"Function", ColumnKind::name}}};
  for (const FunctionChange* function : chosen | std::views::take(rows)) {
    const auto& [name, self, total, library, script] = *function;
    Cell verdict = verdict_of(judged(*function));
    verdict.text += judged(*function).significant() && !self.significant() ? " in total" : "";
    table.rows.push_back({{format_amount(self.before)},
                          {format_amount(self.after)},
                          difference_of(self),
                          {relative_change(self), tone_of(self)},
                          std::move(verdict),
                          difference_of(total),
                          home_cell(library, script),
                          {name}});
  }
  add_table(document, some_of(title, rows, chosen.size()), std::move(table), rows);
}

}  // namespace

std::string relative_change(const Change& change) {
  const std::optional<double> percent = change.percent();
  if (!percent) {
    return change.after > 0 ? "new" : "";
  }
  return *percent >= 900 ? "×" + format_amount(std::round(change.after / change.before))
                         : fmt::format("{:+.1f}%", *percent);
}

void describe_causes(Document& document, const Comparison& comparison, std::size_t rows) {
  Table table{{{""},
               {"Function", ColumnKind::name},
               {"In", ColumnKind::name},
               {"Called from", ColumnKind::name},
               {"Page", ColumnKind::name},
               {"Before"},
               {"After"},
               {"Change"},
               {""}}};
  constexpr std::size_t longest_name = 60;
  for (const Cause& cause : comparison.causes) {
    table.rows.push_back({{std::to_string(table.rows.size() + 1), Tone::muted},
                          {short_name(cause.name, longest_name)},
                          home_cell(cause.library, cause.script),
                          {short_name(cause.caller, longest_name)},
                          {comparison.pages.size() > 1 ? cause.page : ""},
                          {format_amount(cause.change.before)},
                          {format_amount(cause.change.after)},
                          difference_of(cause.change),
                          {relative_change(cause.change), Tone::bad}});
  }
  add_table(document, per_run("Causes", comparison), std::move(table), rows);
}

void describe_paths(Document& document, const Comparison& comparison, std::size_t rows) {
  Table table{{{""}, {"Change"}, {"Path, and what grew below it", ColumnKind::prose}}};
  for (std::size_t row = 0; row < std::min(rows, comparison.causes.size()); ++row) {
    const Cause& cause = comparison.causes[row];
    table.rows.push_back({{std::to_string(row + 1), Tone::muted},
                          {with_sign(cause.change.difference())},
                          {short_path(cause.path)}});
    for (const Growth& growth : cause.below) {
      table.rows.push_back(
          {{}, {with_sign(growth.change), Tone::muted}, {"↳ " + short_name(growth.name, 80)}});
    }
  }
  if (!table.rows.empty()) {
    document.table(table);
  }
}

void describe_pages(Document& document, const Comparison& comparison, std::size_t rows) {
  const std::vector<PageChange>& pages = comparison.pages;
  std::vector<std::size_t> order(pages.size());
  std::iota(order.begin(), order.end(), 0);
  if (pages.size() > rows) {
    std::ranges::stable_sort(order, {}, [&](std::size_t page) {
      const Change& total = pages[page].total;
      return std::tuple(tone_of(total) != Tone::bad, !total.significant(), -total.difference());
    });
  }
  std::set<std::string_view> blamed;
  for (const Cause& cause : comparison.causes) {
    blamed.insert(cause.page);
  }
  Table table{{{"Page", ColumnKind::name},
               {"Runs"},
               {"Before"},
               {"After"},
               {"Change"},
               {""},
               {"Interval"},
               {"", ColumnKind::words}}};
  for (const std::size_t index : order) {
    const PageChange& page = pages[index];
    const bool is_blamed = !page.total.significant() && blamed.contains(page.name);
    table.rows.push_back({{page.name},
                          {fmt::format("{} / {}", page.runs_before, page.runs_after), Tone::muted},
                          {format_amount(page.total.before)},
                          {format_amount(page.total.after)},
                          difference_of(page.total),
                          {relative_change(page.total), tone_of(page.total)},
                          interval_of(page.total),
                          is_blamed ? Cell{"slower in part", Tone::bad} : verdict_of(page.total)});
  }
  add_table(document, per_run("Pages", comparison), std::move(table), rows);
}

void describe_page_rises(Document& document, const Comparison& comparison, std::size_t rows) {
  std::vector<std::pair<const PageChange*, const FunctionChange*>> rises;
  for (const PageChange& page : comparison.pages) {
    for (const auto* list : {&page.functions, &page.callers}) {
      for (const FunctionChange& function : *list) {
        if (tone_of(function.self) == Tone::bad || tone_of(function.total) == Tone::bad) {
          rises.emplace_back(&page, &function);
        }
      }
    }
  }
  // The callers of one slow function must not crowd out a smaller rise in self time.
  std::ranges::stable_sort(rises, {}, [](const auto& it) {
    return std::pair(tone_of(it.second->self) != Tone::bad, -it.second->total.difference());
  });
  const std::string title = some_of("Significant rises, page by page", rows, rises.size());
  rises.resize(std::min(rows, rises.size()));
  std::ranges::stable_sort(rises, {}, [](const auto& it) { return it.first; });
  Table table{{{"Page", ColumnKind::name},
               {"Self"},
               {""},
               {"Total"},
               {""},
               {"Function", ColumnKind::name}}};
  for (const auto& [page, function] : rises) {
    table.rows.push_back({{comparison.pages.size() > 1 ? page->name : ""},
                          difference_of(function->self),
                          {relative_change(function->self), tone_of(function->self)},
                          difference_of(function->total),
                          {relative_change(function->total), tone_of(function->total)},
                          {function->name}});
  }
  add_table(document, title, std::move(table), rows);
}

void describe_changes(Document& document, const std::vector<FunctionChange>& functions,
                      std::size_t rows) {
  using Row = const FunctionChange&;
  const auto self = [](Row it) { return it.self; };
  const auto either = [](Row it) { return it.self.significant() ? it.self : it.total; };
  const std::size_t fewer = rows / 2 + rows % 2;
  describe_functions(document, "Rises in self time", functions, rows, self,
                     [](Row it) { return it.self.difference(); });
  describe_functions(document, "Falls in self time", functions, fewer, self,
                     [](Row it) { return -it.self.difference(); });
  // A function of a sample or two comes and goes by chance.
  const auto is_told = [&](Row it) { return !it.total.margin || either(it).significant(); };
  describe_functions(document, "New functions", functions, fewer, either, [&](Row it) {
    return it.total.before == 0 && is_told(it) ? it.total.after : 0;
  });
  describe_functions(document, "Vanished functions", functions, fewer, either, [&](Row it) {
    return it.total.after == 0 && is_told(it) ? it.total.before : 0;
  });
}

void describe_method(Document& document, const Comparison& comparison) {
  const bool has_intervals = std::ranges::any_of(
      comparison.pages, [](const PageChange& it) { return it.total.margin.has_value(); });
  // Rounded down, as in the summary, so that 100% means all.
  const double coverage = std::floor(comparison.report.coverage * 10 + 1e-9) / 10;
  const bool has_native_frames = coverage < 100 || !comparison.report.modules.empty();
  document.paragraph(
      (has_intervals
           ? fmt::format("Verdicts hold with {}% confidence, allowing for the many tests made.",
                         comparison.confidence)
           : "Repeats are profiles whose paths differ only in runN, cycle_N or the like.") +
          (has_native_frames ? fmt::format(" {:.1f}% of native frames have names.", coverage) : ""),
      Tone::muted);
}

}  // namespace symbolicate
