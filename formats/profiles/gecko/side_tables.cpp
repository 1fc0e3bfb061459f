#include "formats/profiles/gecko/side_tables.h"

#include <algorithm>

#include "base/json/writer.h"
#include "formats/profiles/gecko/table.h"

namespace symbolicate::gecko {
namespace {

/// Calls `take(cells)` for each row of a small table, with the cells of `columns` in that order.
template <typename Take>
void for_each_row(json::Value source, std::initializer_list<std::string_view> columns, Take take) {
  std::vector<json::Value> cells(columns.size());
  Table(source.is_cut() ? json::Value() : source, columns)
      .read([&](std::size_t column,
                json::Cursor& cursor) { cells[column] = json::Value(cursor.skip()); },
            [&] {
              take(cells);
              std::ranges::fill(cells, json::Value());
            });
}

}  // namespace

std::vector<SourceIndex> add_sources(json::Value table, Profile& profile) {
  std::vector<SourceIndex> rows;
  const auto position = [](json::Value cell) {
    return static_cast<std::uint32_t>(cell.unsigned_integer().value_or(1));
  };
  const std::string_view id = table["schema"]["uuid"] ? "uuid" : "id";
  for_each_row(
      table, {id, "filename", "startLine", "startColumn", "sourceMapURL"},
      [&](const std::vector<json::Value>& cells) {
        rows.push_back(profile.sources.add({cells[0].text(), cells[1].text(), position(cells[2]),
                                            position(cells[3]), cells[4].text()}));
      });
  return rows;
}

Overhead read_overhead(json::Value overhead, double shift) {
  Overhead read;
  if (overhead["statistics"].is_object() && !overhead.is_cut()) {
    read.statistics = overhead["statistics"].validated();
  }
  for_each_row(
      overhead["samples"], {"time", "locking", "expiredMarkerCleaning", "counters", "threads"},
      [&](const std::vector<json::Value>& cells) {
        const auto number = [&](std::size_t cell) { return cells[cell].number().value_or(0); };
        read.rows.push_back({number(0) / 1000 + shift, number(1), number(2), number(3), number(4)});
      });
  return read;
}

std::vector<Extension> read_extensions(json::Value table) {
  std::vector<Extension> extensions;
  if (table["schema"]) {
    for_each_row(table, {"id", "name", "baseURL"}, [&](const std::vector<json::Value>& cells) {
      extensions.push_back({cells[0].text(), cells[1].text(), cells[2].text()});
    });
    return extensions;
  }
  const auto ids = table["id"].elements();
  const auto names = table["name"].elements();
  const auto urls = table["baseURL"].elements();
  for (std::size_t row = 0; row < std::min({ids.size(), names.size(), urls.size()}); ++row) {
    extensions.push_back({ids[row].text(), names[row].text(), urls[row].text()});
  }
  return extensions;
}

void add_profiling_log(json::Value log, Profile& profile) {
  for (const auto& [pid, entries] : (log.is_cut() ? json::Value() : log).members()) {
    profile.profiling_log.push_back({std::string(pid), std::string(entries.validated())});
  }
}

std::vector<Warning> read_carried_warnings(json::Value meta) {
  std::vector<Warning> warnings;
  for (const json::Value entry : meta[carried_warnings_key].elements()) {
    warnings.push_back({entry["code"].text(), entry["message"].text()});
  }
  return warnings;
}

std::string carried_warnings_json(std::span<const Warning> warnings) {
  if (std::ranges::all_of(warnings, &Warning::note)) {
    return {};
  }
  json::Writer out;
  out.array(warnings, [&](const Warning& warning) {
    if (!warning.note) {
      out.begin_object().key("code").string(warning.code);
      out.key("message").string(warning.message).end_object();
    }
  });
  return std::string(out.text());
}

}  // namespace symbolicate::gecko
