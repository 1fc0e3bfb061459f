#include "symbolicator/analyses/diff_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "symbolicator/analyses/tables.h"
#include "symbolicator/views/html_document.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

using Kind = Column::Kind;

std::string with_sign(double value) { return (value > 0 ? "+" : "") + format_amount(value); }

Tone tone_of(const Change& change) {
  if (!change.significant()) {
    return Tone::plain;
  }
  return change.difference() > 0 ? Tone::bad : Tone::good;
}

Cell verdict_of(const Change& change) {
  if (!change.significant()) {
    return {change.margin ? "within noise" : "cannot tell", Tone::muted};
  }
  return {change.difference() > 0 ? "slower" : "faster", tone_of(change)};
}

std::string percent_of(const Change& change) {
  return change.before > 0 ? fmt::format("{:+.1f}%", 100 * change.difference() / change.before)
                           : "";
}

Cell interval_of(const Change& change) {
  return {change.margin ? "±" + format_amount(*change.margin) : "", Tone::muted};
}

struct Verdict {
  std::string words;
  Tone tone;
};

Verdict verdict_of(const Comparison& comparison) {
  std::size_t untested = 0, slower = 0, faster = 0;
  bool function_is_slower = false;
  const auto see_functions = [&](const std::vector<FunctionChange>& functions) {
    function_is_slower |= std::ranges::any_of(
        functions, [](const FunctionChange& it) { return tone_of(it.self) == Tone::bad; });
  };
  see_functions(comparison.functions);
  for (const PageChange& page : comparison.pages) {
    untested += page.total.margin ? 0U : 1U;
    slower += tone_of(page.total) == Tone::bad ? 1U : 0U;
    faster += tone_of(page.total) == Tone::good ? 1U : 0U;
    see_functions(page.functions);
  }
  if (untested == comparison.pages.size()) {
    return {"With one run a side, this cannot tell a change from noise.", Tone::plain};
  }
  const std::string pages = format_count(comparison.pages.size(), "page");
  const std::string caveat =
      untested == 0 ? "" : fmt::format(" For {} with one run a side, it cannot tell.", untested);
  if (slower > 0) {
    return {fmt::format("{} of {} got significantly slower.{}", slower, pages, caveat), Tone::bad};
  }
  if (faster > 0) {
    return {
        fmt::format("{} of {} got significantly faster, and none slower.{}", faster, pages, caveat),
        Tone::good};
  }
  if (function_is_slower) {
    return {"No page's total changed beyond noise, but some function got slower." + caveat,
            Tone::bad};
  }
  return {"Nothing got significantly slower." + caveat, Tone::plain};
}

std::string view_id(std::size_t page) { return fmt::format("page-{}", page + 1); }

void describe_pages(Document& document, const std::vector<PageChange>& pages) {
  Table table{{{"Page", Kind::name},
               {"Runs"},
               {"Before"},
               {"After"},
               {"Change"},
               {""},
               {""},
               {"", Kind::words}}};
  for (const auto& [name, runs_before, runs_after, total, functions] : pages) {
    table.rows.push_back(
        {{.text = name, .link = pages.size() > 1 ? view_id(table.rows.size()) : ""},
         {fmt::format("{} / {}", runs_before, runs_after), Tone::muted},
         {format_amount(total.before)},
         {format_amount(total.after)},
         {with_sign(total.difference()), tone_of(total)},
         interval_of(total),
         {percent_of(total), tone_of(total)},
         verdict_of(total)});
  }
  document.heading("Pages, in ms per run");
  document.table(table);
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
  if (chosen.empty()) {
    return;
  }
  std::ranges::stable_sort(chosen, {}, [&](const FunctionChange* it) {
    return std::pair(!judged(*it).significant(), -weight(*it));
  });
  document.heading(chosen.size() > rows
                       ? fmt::format("{} ({} of {})", title, rows,
                                     format_amount(static_cast<double>(chosen.size())))
                       : title);
  chosen.resize(std::min(rows, chosen.size()));
  Table table{{{"Self before"},
               {"After"},
               {"Change"},
               {""},
               {"Total change"},
               {""},
               {"", Kind::words},
               {"Function", Kind::name}}};
  for (const FunctionChange* function : chosen) {
    const auto& [name, self, total] = *function;
    table.rows.push_back({{format_amount(self.before)},
                          {format_amount(self.after)},
                          {with_sign(self.difference()), tone_of(self)},
                          self.before == 0 && self.after == 0 ? Cell{} : interval_of(self),
                          {with_sign(total.difference()), tone_of(total)},
                          interval_of(total),
                          verdict_of(judged(*function)),
                          {name}});
  }
  document.table(table);
}

void describe_changes(Document& document, const std::vector<FunctionChange>& functions,
                      std::size_t rows) {
  using Function = const FunctionChange&;
  const auto self = [](Function it) { return it.self; };
  const auto either = [](Function it) { return it.self.significant() ? it.self : it.total; };
  const std::size_t fewer = rows / 2 + rows % 2;
  describe_functions(document, "Rises in self time", functions, rows, self,
                     [](Function it) { return it.self.difference(); });
  describe_functions(document, "Falls in self time", functions, fewer, self,
                     [](Function it) { return -it.self.difference(); });
  describe_functions(document, "New functions", functions, fewer, either,
                     [](Function it) { return it.total.before == 0 ? it.total.after : 0; });
  describe_functions(document, "Vanished functions", functions, fewer, either,
                     [](Function it) { return it.total.after == 0 ? it.total.before : 0; });
}

void describe_summary(Document& document, const Comparison& comparison) {
  const auto [words, tone] = verdict_of(comparison);
  document.paragraph(words, tone);
  describe_pages(document, comparison.pages);
}

void describe_method(Document& document, const Comparison& comparison) {
  const bool has_intervals = std::ranges::any_of(
      comparison.pages, [](const PageChange& it) { return it.total.margin.has_value(); });
  document.paragraph(
      std::string(has_intervals
                      ? "± gives a 99% confidence interval that allows for the many tests made."
                      : "Repeats are profiles whose paths differ only in cycle_N or iteration-N.") +
          fmt::format(" {:.1f}% of native frames have names.", comparison.report.coverage),
      Tone::muted);
}

CallTree tree_of_all(const DiffSubject& subject) {
  CallTree tree;
  for (std::size_t page = 0; page < subject.comparison.pages.size(); ++page) {
    subject.comparer.add_tree_of(page, tree);
  }
  return tree;
}

void write_svg(const DiffSubject& subject, Sink& out) {
  Change total;
  for (const PageChange& page : subject.comparison.pages) {
    total = {total.before + page.total.before, total.after + page.total.after};
  }
  out.write(flame_graph_svg(tree_of_all(subject), FlameColors::by_change, subject.title,
                            fmt::format("From {} to {} ms per run; red rose and blue fell. {}",
                                        format_amount(total.before), format_amount(total.after),
                                        verdict_of(subject.comparison).words)));
}

void write_markdown(const DiffSubject& subject, Sink& out) {
  MarkdownDocument document;
  describe_summary(document, subject.comparison);
  describe_changes(document, subject.comparison.functions, 10);
  describe_warnings(document, subject.comparison.report);
  describe_method(document, subject.comparison);
  out.write(document.text);
}

void write_page(const DiffSubject& subject, Sink& out) {
  constexpr std::size_t rows = 50;
  const Comparison& comparison = subject.comparison;
  FlameData data;
  std::vector<HtmlView> views;
  HtmlView& overview = views.emplace_back("overview", subject.title);
  describe_summary(overview, comparison);
  describe_method(overview, comparison);
  describe_warnings(overview, comparison.report);
  overview.heading("Flame graph");
  overview.flame_graph(data, tree_of_all(subject), FlameColors::by_change);
  describe_changes(overview, comparison.functions, rows);
  describe_modules(overview, comparison.report);
  for (std::size_t index = 0; comparison.pages.size() > 1 && index < comparison.pages.size();
       ++index) {
    const PageChange& page = comparison.pages[index];
    HtmlView& view = views.emplace_back(view_id(index), page.name);
    view.flag(tone_of(page.total));
    view.figures({{format_amount(page.total.before), "ms before"},
                  {format_amount(page.total.after), "ms after"},
                  {percent_of(page.total), verdict_of(page.total).text, tone_of(page.total)}});
    CallTree tree;
    subject.comparer.add_tree_of(index, tree);
    view.flame_graph(data, tree, FlameColors::by_change);
    describe_changes(view, page.functions, rows);
  }
  write_html("Comparison", views, data, out);
}

}  // namespace

const DiffFormat& diff_format_of(std::string_view path) {
  static constexpr DiffFormat formats[] = {
      {".svg", true, write_svg}, {".html", true, write_page}, {".md", false, write_markdown}};
  for (const DiffFormat& format : formats) {
    if (ends_with_ignoring_case(path, format.extension)) {
      return format;
    }
  }
  throw UsageError(std::string(path) + ": a comparison is written to .svg, .html or .md");
}

std::string to_text(const Comparison& comparison, std::size_t rows) {
  TextDocument document;
  if (!comparison.pages.empty()) {
    describe_summary(document, comparison);
    describe_changes(document, comparison.functions, rows);
    describe_method(document, comparison);
  }
  return std::move(document.text);
}

}  // namespace symbolicate
