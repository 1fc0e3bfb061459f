#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/json/writer.h"
#include "base/text.h"
#include "symbolicate/analysis.h"
#include "symbolicator/views/document.h"
#include "symbolicator/views/markup.h"
#include "symbolicator/views/short_names.h"

namespace symbolicate {
namespace {

Cell amount_if_any(double value) { return {value == 0 ? "" : format_amount(value)}; }

/// A sixth of the function's cost earns a mark in the margin.
Cell mark_if_hot(double value, const Listing& listing) {
  return {6 * value >= listing.total && value > 0 ? ">" : ""};
}

std::string without_tabs(std::string_view line) {
  std::string text;
  for (const char c : line) {
    text.append(c == '\t' ? 4 : 1, c == '\t' ? ' ' : c);
  }
  return text;
}

void describe_calls(Document& document, const char* title, const std::vector<Call>& calls,
                    const Listing& listing, std::size_t rows) {
  Table table{{{listing.unit}, {""}, {title, Column::Kind::name}}};
  for (const auto& [name, value] : calls | std::views::take(rows)) {
    table.rows.push_back({{format_amount(value)}, {format_share(value, listing.total)}, {name}});
  }
  if (calls.size() > rows) {
    table.rows.push_back({{}, {}, {"and " + format_count(calls.size() - rows, "other")}});
  }
  if (!calls.empty()) {
    document.table(table);
  }
}

void describe_lines(Document& document, const Listing& listing, std::size_t rows) {
  std::map<std::pair<std::string_view, std::size_t>, const LineCost*> costs;
  for (const LineCost& cost : listing.lines) {
    costs[{cost.file, cost.line}] = &cost;
  }
  for (const SourceExcerpt& excerpt : listing.source) {
    Table table{
        {{""}, {"Self"}, {"Total"}, {"Line"}, {printable(excerpt.path), Column::Kind::prose}}};
    for (const std::string& text : excerpt.lines) {
      const std::size_t line = excerpt.first_line + table.rows.size();
      const auto found = costs.extract({excerpt.file, line});
      const LineCost cost = found ? *found.mapped() : LineCost{};
      table.rows.push_back({mark_if_hot(cost.total, listing),
                            amount_if_any(cost.self),
                            amount_if_any(cost.total),
                            {std::to_string(line)},
                            {without_tabs(text)}});
    }
    document.table(table);
  }
  Table table{{{"Self"}, {"Total"}, {"Line", Column::Kind::prose}}};
  for (const LineCost& cost : listing.lines) {
    if (costs.contains({cost.file, cost.line}) && table.rows.size() < rows) {
      table.rows.push_back({amount_if_any(cost.self),
                            amount_if_any(cost.total),
                            {fmt::format("{}:{}", cost.file, cost.line)}});
    }
  }
  if (costs.size() > rows) {
    table.rows.push_back({{}, {}, {"and " + format_count(costs.size() - rows, "other")}});
  }
  if (!table.rows.empty()) {
    document.table(table);
  } else if (listing.lines.empty()) {
    document.paragraph("No lines are known for this function.");
  }
}

void describe_instructions(Document& document, const Listing& listing) {
  Table table{
      {{""}, {"Self"}, {"Total"}, {"Line"}, {"Address"}, {"Instruction", Column::Kind::prose}}};
  for (const auto& [address, text, self, total, line] : listing.instructions) {
    table.rows.push_back({mark_if_hot(total, listing),
                          amount_if_any(self),
                          amount_if_any(total),
                          {line == 0 ? "" : std::to_string(line)},
                          {to_hex(address)},
                          {without_tabs(text)}});
  }
  if (!table.rows.empty()) {
    document.table(table);
  }
}

}  // namespace

std::string to_text(const Listing& listing, std::size_t rows) {
  if (listing.name.empty()) {
    return "";
  }
  constexpr std::size_t longest_name = 200;
  const std::string& home = listing.script.empty() ? listing.library : listing.script;
  TextDocument document;
  document.paragraph(
      fmt::format("{}{}\nTotal {} {} ({} of all), self {} ({})",
                  short_name(listing.name, longest_name),
                  home.empty() ? "" : " in " + printable(home), format_amount(listing.total),
                  printable(listing.unit), format_share(listing.total, listing.all),
                  format_amount(listing.self), format_share(listing.self, listing.all)),
      Tone::plain);
  describe_calls(document, "Callers", listing.callers, listing, rows);
  describe_calls(document, "Callees", listing.callees, listing, rows);
  describe_lines(document, listing, rows);
  describe_instructions(document, listing);
  return std::move(document.text);
}

std::string to_json(const Listing& listing) {
  json::Writer out;
  out.begin_object().key("name").string(listing.name);
  out.key("library").string_or_null(listing.library).key("script").string_or_null(listing.script);
  out.key("metric").string(listing.metric).key("unit").string(listing.unit);
  out.key("self").number(listing.self).key("total").number(listing.total);
  out.key("all").number(listing.all);
  const auto write_call = [&](const Call& call) {
    out.begin_object().key("name").string(call.name).key("value").number(call.value).end_object();
  };
  out.key("callers").array(listing.callers, write_call);
  out.key("callees").array(listing.callees, write_call);
  out.key("lines").array(listing.lines, [&](const LineCost& it) {
    out.begin_object().key("file").string(it.file).key("line").integer(it.line);
    out.key("self").number(it.self).key("total").number(it.total).end_object();
  });
  out.key("instructions").array(listing.instructions, [&](const InstructionCost& it) {
    out.begin_object().key("address").string(to_hex(it.address)).key("text").string(it.text);
    out.key("self").number(it.self).key("total").number(it.total).key("line");
    (it.line == 0 ? out.null() : out.integer(it.line)).end_object();
  });
  out.key("source").array(listing.source, [&](const SourceExcerpt& it) {
    out.begin_object().key("file").string(it.file).key("path").string(it.path);
    out.key("first_line").integer(it.first_line);
    out.key("lines").array(it.lines, [&](const std::string& line) { out.string(line); });
    out.end_object();
  });
  return std::string(out.end_object().text()) + "\n";
}

}  // namespace symbolicate
