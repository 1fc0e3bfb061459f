#include "symbolicator/analyses/diff/outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "symbolicator/analyses/diff/describe.h"
#include "symbolicator/analyses/tables.h"

namespace symbolicate {
namespace {

void describe_verdict(Document& document, const Comparison& comparison) {
  const Cell verdict = verdict_of(comparison);
  document.paragraph(verdict.text, verdict.tone);
}

void describe_failed_gates(Document& document, const Report& report, std::size_t rows) {
  Table table{{{"Why the gate failed", Column::Kind::prose}}};
  for (std::size_t row = 0; row < std::min(rows, report.failed_gates.size()); ++row) {
    table.rows.push_back({{report.failed_gates[row]}});
  }
  if (report.failed_gates.size() > rows) {
    table.rows.push_back({{fmt::format("and {} more", report.failed_gates.size() - rows)}});
  }
  if (!table.rows.empty()) {
    document.table(table);
  }
}

/// Adds what `describe` says, if anything, as a section that opens on a click.
template <typename Describe>
void add_folded(std::string& text, std::string_view title, Describe describe) {
  MarkdownDocument section;
  describe(section);
  if (!section.text.empty()) {
    text += fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, section.text);
  }
}

void write_markdown(const DiffSubject& subject, Sink& out) {
  out.write(to_markdown(subject.comparison));
}

}  // namespace

const DiffFormat& diff_format_of(std::string_view path) {
  static constexpr DiffFormat formats[] = {
      {".svg", write_diff_svg}, {".html", write_diff_html, true}, {".md", write_markdown}};
  for (const DiffFormat& format : formats) {
    if (ends_with_ignoring_case(path, format.extension)) {
      return format;
    }
  }
  throw UsageError(std::string(path) + ": a comparison is written to .svg, .html or .md");
}

std::string to_markdown(const Comparison& comparison) {
  constexpr std::size_t causes = 5;
  constexpr std::size_t rows = 8;
  MarkdownDocument document;
  describe_verdict(document, comparison);
  describe_failed_gates(document, comparison.report, causes);
  describe_causes(document, comparison, causes);
  describe_pages(document, comparison, rows);
  add_folded(document.text, "Paths of the causes",
             [&](Document& it) { describe_paths(it, comparison, causes); });
  add_folded(document.text, "Functions", [&](Document& it) {
    describe_page_rises(it, comparison, rows);
    describe_changes(it, comparison.functions, rows / 2);
  });
  add_folded(document.text, "Warnings",
             [&](Document& it) { describe_grouped_warnings(it, comparison.report); });
  describe_method(document, comparison);
  return std::move(document.text);
}

std::string to_text(const Comparison& comparison, std::size_t rows) {
  constexpr std::size_t usual_pages = 50;
  TextDocument document;
  if (!comparison.pages.empty()) {
    describe_verdict(document, comparison);
    describe_causes(document, comparison, rows);
    describe_paths(document, comparison, rows);
    describe_pages(document, comparison, std::max(rows, usual_pages));
    describe_page_rises(document, comparison, rows);
    describe_changes(document, comparison.functions, rows);
    describe_method(document, comparison);
  }
  return std::move(document.text);
}

}  // namespace symbolicate
