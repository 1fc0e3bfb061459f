#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "symbolicator/analyses/diff/outputs.h"
#include "symbolicator/analyses/diff/verdict.h"
#include "symbolicator/views/flame_graph.h"
#include "symbolicator/views/html_report.h"
#include "symbolicator/views/markup.h"
#include "symbolicator/views/view_data.h"

namespace symbolicate {
namespace {

/// By function, its largest significant change. Only those are drawn in colour.
using RealChanges = std::map<Index, double>;

/// Writes the JSON of a comparison, as `views/script/types.d.ts` describes it.
class DiffData {
 public:
  explicit DiffData(const DiffSubject& subject) : comparison_(subject.comparison) {
    for (const Cause& cause : comparison_.causes) {
      causes_.emplace(cause.page, &cause);
    }
    writer.begin_object().key("title").string(printable(subject.title)).key("pages").begin_array();
  }

  void end_pages() {
    writer.end_array();
    const Cell verdict = verdict_of(comparison_);
    writer.key("comparison").begin_object().key("verdict").string(verdict.text);
    writer.key("isBad").boolean(verdict.tone == Tone::bad).key("metric").string(comparison_.metric);
    writer.key("confidence").number(comparison_.confidence);
    writer.key("causes").array(comparison_.causes, [&](const Cause& it) { write_cause(it); });
    writer.end_object();
  }

  /// A function takes its kind from where it is first seen, so its stacks must come before this.
  template <typename Named>
  Index function_of(const Named& it) {
    return views.function({.name = it.name, .library = it.library, .script = it.script});
  }

  void add_real_changes(const PageChange& page, RealChanges& real) {
    const auto add = [&](Index function, const Change& change) {
      if (change.significant() && std::abs(change.difference()) > std::abs(real[function])) {
        real[function] = change.difference();
      }
    };
    for (const auto* list : {&page.functions, &page.callers}) {
      for (const FunctionChange& function : *list) {
        add(function_of(function), function.self);
        add(function_of(function), function.total);
      }
    }
    for (auto [cause, end] = causes_.equal_range(page.name); cause != end; ++cause) {
      add(function_of(*cause->second), cause->second->change);
    }
  }

  /// Leaves the page's object open.
  void begin_page(std::string_view name, std::string_view stacks, bool is_tested,
                  const RealChanges& real) {
    writer.begin_object().key("name").string(printable(name)).key("stacks").raw(stacks);
    writer.key("isTested").boolean(is_tested).key("realChanges").array(real, [&](const auto& it) {
      writer.begin_array().integer(it.first).number(it.second).end_array();
    });
  }

  void write_change(const Change& change, const Runs& runs) {
    const auto number = [&](double value) { writer.number(value); };
    writer.key("change").begin_object().key("before").number(change.before);
    writer.key("after").number(change.after).key("isSignificant").boolean(change.significant());
    writer.key("low").number(change.low.value_or(no_value));
    writer.key("high").number(change.high.value_or(no_value));
    writer.key("runsBefore").array(runs.before, number).key("runsAfter").array(runs.after, number);
    writer.end_object();
  }

  ViewData views;
  json::Writer writer;

 private:
  void write_cause(const Cause& cause) {
    writer.begin_object().key("page").string(printable(cause.page));
    writer.key("fn").integer(function_of(cause)).key("caller").string(printable(cause.caller));
    writer.key("path").array(cause.path,
                             [&](const std::string& it) { writer.string(printable(it)); });
    writer.key("below").array(cause.below, [&](const Growth& it) {
      writer.begin_array().string(printable(it.name)).number(it.change).end_array();
    });
    write_change(cause.change, cause.runs);
    writer.end_object();
  }

  const Comparison& comparison_;
  std::multimap<std::string_view, const Cause*> causes_;
};

bool is_tested(const PageChange& page) { return page.total.margin.has_value(); }

}  // namespace

void write_diff_svg(const DiffSubject& subject, Sink& out) {
  const Comparison& comparison = subject.comparison;
  DiffData data(subject);
  CallTree all;
  Change total;
  for (std::size_t index = 0; index < comparison.pages.size(); ++index) {
    const PageChange& page = comparison.pages[index];
    subject.comparer.add_tree_of(index, all);
    total = {total.before + page.total.before, total.after + page.total.after};
  }
  const bool has_tests = std::ranges::any_of(comparison.pages, is_tested);
  const SampleTree tree(all);
  const std::string stacks = data.views.stacks(tree);
  RealChanges real;
  for (const PageChange& page : comparison.pages) {
    data.add_real_changes(page, real);
  }
  data.begin_page("", stacks, has_tests, real);
  data.writer.end_object();
  data.end_pages();
  data.views.write_tables(data.writer);

  // The frames from which `views/script/data/colours.js` spreads its colours.
  const auto is_real = [&](const NameTable::Entry& function, double change) {
    if (!has_tests) {
      return std::abs(change) > 0.002 * total.before;
    }
    const auto known = real.find(data.views.function(function));
    return known != real.end() && change / known->second >= 0.1 &&
           (function.kind != NameKind::address ||
            std::ranges::count(comparison.causes, function.name, &Cause::name) > 0);
  };
  const std::string subtitle = fmt::format("From {} to {} {} per run; red rose and blue fell. {}",
                                           format_amount(total.before), format_amount(total.after),
                                           comparison.unit, verdict_of(comparison).text);
  out.write(flame_graph_svg(tree.by_function(),
                            {subject.title, subtitle, data.writer.end_object().text(), is_real}));
}

void write_diff_html(const DiffSubject& subject, Sink& out) {
  const Comparison& comparison = subject.comparison;
  DiffData data(subject);
  for (std::size_t index = 0; index < comparison.pages.size(); ++index) {
    const PageChange& page = comparison.pages[index];
    CallTree tree;
    subject.comparer.add_tree_of(index, tree);
    const std::string stacks = data.views.stacks(SampleTree(tree));
    RealChanges real;
    data.add_real_changes(page, real);
    data.begin_page(page.name, stacks, is_tested(page), real);
    data.write_change(page.total, page.runs);
    data.writer.end_object();
  }
  data.end_pages();
  data.views.write_lines(data.writer.key("linesAfter"), subject.lines_after);
  write_health(data.writer, comparison.report);
  data.views.write_tables(data.writer);
  data.views.write_sources(data.writer, subject.sources);
  write_html(subject.title, data.writer.end_object().text(), out);
}

}  // namespace symbolicate
