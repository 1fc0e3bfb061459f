#include "symbolicator/views/document.h"

#include <algorithm>

#include "symbolicator/views/markup.h"
#include "symbolicator/views/short_names.h"

namespace symbolicate {
namespace {

std::string short_text(const Column& column, const Cell& cell) {
  constexpr std::size_t longest_name = 120;
  constexpr std::size_t longest_prose = 400;
  return column.kind == Column::Kind::name ? short_name(cell.text, longest_name)
                                           : shorten(cell.text, longest_prose);
}

/// Within a code span nothing is markup, a link or a mention; but a bar would end the cell.
std::string code_span(std::string_view text) {
  std::string content;
  std::size_t run = 0;
  std::size_t longest_run = 0;
  for (const char c : text) {
    if (c == '|') {
      content += content.ends_with('\\') ? " \\" : "\\";
    }
    content += c;
    run = c == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  const std::string fence(longest_run + 1, '`');
  const std::string pad = longest_run > 0 || content.ends_with('\\') ? " " : "";
  return fence + pad + content + pad + fence;
}

}  // namespace

void TextDocument::start_block() {
  if (!text.empty() && !text.ends_with(":\n")) {
    text += '\n';
  }
}

void TextDocument::heading(std::string_view words) {
  start_block();
  text.append(words).append(":\n");
}

void TextDocument::paragraph(std::string_view words, Tone /*tone*/) {
  start_block();
  text.append(words).append("\n");
}

void TextDocument::table(const Table& table) {
  const std::size_t columns = table.columns.size();
  std::vector<std::vector<std::string>> lines(1 + table.rows.size());
  std::vector<std::size_t> widths(columns);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    for (std::size_t at = 0; at < columns; ++at) {
      const Column& column = table.columns[at];
      lines[line].push_back(line == 0 ? column.title
                                      : short_text(column, table.rows[line - 1][at]));
      widths[at] = std::max(widths[at], count_characters(lines[line].back()));
    }
  }
  start_block();
  for (const auto& line : lines) {
    for (std::size_t at = 0; at < columns; ++at) {
      const std::string pad(widths[at] - count_characters(line[at]), ' ');
      text += at == 0 ? "" : "  ";
      text += table.columns[at].kind == Column::Kind::number ? pad + line[at] : line[at] + pad;
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
}

void MarkdownDocument::heading(std::string_view words) {
  text.append("### ").append(words).append("\n\n");
}

void MarkdownDocument::paragraph(std::string_view words, Tone tone) {
  const std::string_view emphasis = tone == Tone::bad ? "**" : "";
  text.append(emphasis).append(words).append(emphasis).append("\n\n");
}

void MarkdownDocument::table(const Table& table) {
  std::string rule;
  for (const Column& column : table.columns) {
    text += "| " + column.title + " ";
    rule += column.kind == Column::Kind::number ? "|--:" : "|---";
  }
  text += "|\n" + rule + "|\n";
  for (const auto& row : table.rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      const Column::Kind kind = table.columns[at].kind;
      const std::string cell = short_text(table.columns[at], row[at]);
      const bool is_ours = kind == Column::Kind::number || kind == Column::Kind::words;
      const std::string_view emphasis = row[at].tone == Tone::bad && !cell.empty() ? "**" : "";
      text.append("| ").append(emphasis).append(is_ours || cell.empty() ? cell : code_span(cell));
      text.append(emphasis).append(" ");
    }
    text += "|\n";
  }
  text += '\n';
}

}  // namespace symbolicate
