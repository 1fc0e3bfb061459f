#include <fmt/core.h>

#include "symbolicator/analyses/diff/describe.h"
#include "symbolicator/analyses/diff/outputs.h"
#include "symbolicator/analyses/tables.h"
#include "symbolicator/views/html_document.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

CallTree tree_of_all(const DiffSubject& subject) {
  CallTree tree;
  for (std::size_t page = 0; page < subject.comparison.pages.size(); ++page) {
    subject.comparer.add_tree_of(page, tree);
  }
  return tree;
}

}  // namespace

void write_diff_svg(const DiffSubject& subject, Sink& out) {
  Change total;
  for (const PageChange& page : subject.comparison.pages) {
    total = {total.before + page.total.before, total.after + page.total.after};
  }
  out.write(
      flame_graph_svg(tree_of_all(subject), FlameColors::by_change, subject.title,
                      fmt::format("From {} to {} {} per run; red rose and blue fell. {}",
                                  format_amount(total.before), format_amount(total.after),
                                  subject.comparison.unit, verdict_of(subject.comparison).text)));
}

void write_diff_html(const DiffSubject& subject, Sink& out) {
  constexpr std::size_t rows = 50;
  const Comparison& comparison = subject.comparison;
  FlameData data;
  std::vector<HtmlView> views;
  HtmlView& overview = views.emplace_back("overview", subject.title);
  const Cell verdict = verdict_of(comparison);
  overview.paragraph(verdict.text, verdict.tone);
  describe_causes(overview, comparison, rows);
  describe_paths(overview, comparison, rows);
  describe_pages(overview, comparison, comparison.pages.size());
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
    view.figures({{format_amount(page.total.before), comparison.unit + " before"},
                  {format_amount(page.total.after), comparison.unit + " after"},
                  {relative_change(page.total), verdict_of(page.total).text, tone_of(page.total)}});
    CallTree tree;
    subject.comparer.add_tree_of(index, tree);
    view.flame_graph(data, tree, FlameColors::by_change);
    describe_changes(view, page.functions, rows);
  }
  write_html("Comparison", views, data, out);
}

}  // namespace symbolicate
