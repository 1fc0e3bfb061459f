#include "symbolicator/views/html_document.h"

#include <fmt/core.h>

#include <algorithm>

#include "symbolicator/views/assets.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

std::string_view class_of(Tone tone) {
  static constexpr std::string_view classes[] = {"plain", "muted", "good", "bad"};
  return classes[static_cast<std::size_t>(tone)];
}

std::string_view class_of(Column::Kind kind) {
  static constexpr std::string_view classes[] = {"number", "words", "name", "prose"};
  return classes[static_cast<std::size_t>(kind)];
}

std::string cell_markup(const Column& column, const Cell& cell) {
  const std::string text = escape_markup(shorten(cell.text, 2000));
  const std::string bar =
      cell.bar > 0 ? fmt::format(R"( style="--bar:{:.3f}")", std::min(cell.bar, 1.0)) : "";
  const std::string content =
      cell.link.empty() ? text : fmt::format(R"(<a href="#{}">{}</a>)", cell.link, text);
  return fmt::format(R"(<td class="{} {}"{}>{}</td>)", class_of(column.kind), class_of(cell.tone),
                     bar,
                     column.kind == Column::Kind::name ? "<div>" + content + "</div>" : content);
}

}  // namespace

HtmlView::HtmlView(std::string id, std::string_view title)
    : id_(std::move(id)), title_(escape_markup(shorten(title, 300))) {}

void HtmlView::figures(const std::vector<Figure>& figures) {
  body_ += "<dl class=\"figures\">";
  for (const auto& [value, label, tone] : figures) {
    body_ += fmt::format(R"(<div><dt>{}</dt><dd class="{}">{}</dd></div>)", escape_markup(label),
                         class_of(tone), escape_markup(value));
  }
  body_ += "</dl>\n";
}

void HtmlView::heading(std::string_view words) {
  body_ += fmt::format("<h2>{}</h2>\n", escape_markup(words));
}

void HtmlView::paragraph(std::string_view words, Tone tone) {
  body_ += fmt::format("<p class=\"{}\">{}</p>\n", class_of(tone), escape_markup(words));
}

void HtmlView::table(const Table& table) {
  body_ += "<div class=\"table\"><table><thead><tr>";
  for (const Column& column : table.columns) {
    body_ += fmt::format(R"(<th class="{}">{}</th>)", class_of(column.kind),
                         escape_markup(column.title));
  }
  body_ += "</tr></thead><tbody>\n";
  for (const auto& row : table.rows) {
    body_ += "<tr>";
    for (std::size_t at = 0; at < row.size(); ++at) {
      body_ += cell_markup(table.columns[at], row[at]);
    }
    body_ += "</tr>\n";
  }
  body_ += "</tbody></table></div>\n";
}

void HtmlView::flame_graph(FlameData& data, const CallTree& tree, FlameColors colors) {
  constexpr std::size_t most_frames = 20'000;
  body_ += R"(<div class="graph"><svg class="flame"><g class="frames"></g></svg>)" +
           data.graph(tree, colors, most_frames) + "</div>\n";
}

void write_html(std::string_view title, const std::vector<HtmlView>& views, const FlameData& data,
                Sink& out) {
  out.write(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>
{1}{2}</style>
</head>
<body class="{3}">
<nav>
<header>{0}</header>
)",
                        escape_markup(shorten(title, 200)), assets::flame_graph_css,
                        assets::page_css, views.size() > 1 ? "several" : "single"));
  for (const HtmlView& view : views) {
    out.write(fmt::format("<a href=\"#{}\" class=\"flag-{}\">{}</a>\n", view.id_,
                          class_of(view.flag_), view.title_));
  }
  out.write("</nav>\n<main>\n");
  for (const HtmlView& view : views) {
    out.write(fmt::format("<section id=\"{}\">\n<h1>{}</h1>\n", view.id_, view.title_));
    out.write(view.body_);
    out.write("</section>\n");
  }
  out.write(fmt::format("</main>\n{}<script>\n{}{}</script>\n</body>\n</html>\n", data.names(),
                        assets::flame_graph_js, assets::page_js));
}

}  // namespace symbolicate
