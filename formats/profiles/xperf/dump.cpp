#include "formats/profiles/xperf/dump.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/scan.h"
#include "formats/profiles/etl/records.h"
#include "model/damage.h"
#include "symbolicate/error.h"

namespace symbolicate::xperf {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr std::pair<std::string_view, Event> event_names[] = {
    {"P-Start", Event::process_start},
    {"P-DCStart", Event::process_found},
    {"P-End", Event::process_end},
    {"T-Start", Event::thread_start},
    {"T-DCStart", Event::thread_found},
    {"T-End", Event::thread_end},
    {"T-DCEnd", Event::thread_end},
    {"ThreadName", Event::thread_name},
    {"I-Start", Event::image_load},
    {"I-DCStart", Event::image_found},
    {"I-DCEnd", Event::image_found},
    {"I-End", Event::image_unload},
    {"DbgId/RSDS", Event::pdb},
    {"SampledProfile", Event::sample},
    {"SampledProfileNmi", Event::sample},
    {"Stack", Event::stack},
    {"ProfileFreq-SetInterval", Event::interval},
    {"ProfileFreq-DCStart", Event::interval},
    {"ProfileFreq-DCEnd", Event::interval},
    {"FileIoRead", Event::file_read},
    {"FileIoWrite", Event::file_write},
};

/// In the order of `Column`.
constexpr std::string_view column_names[] = {"TimeStamp",    "Process Name ( PID)",
                                             "ThreadID",     "ParentPID",
                                             "Command Line", "Image!Function",
                                             "ThreadName",   "BaseAddr",
                                             "EndAddr",      "TimeDateStamp",
                                             "FileName",     "PrgrmCtr",
                                             "Count",        "No.",
                                             "Address",      "Source",
                                             "New Interval", "Size",
                                             "EventGuid",    "etw:ActivityId",
                                             "NumBytes",     "BytesSent"};
static_assert(std::size(column_names) == static_cast<std::size_t>(Column::none));

Event event_of(std::string_view name) {
  for (const auto& [known, event] : event_names) {
    if (equals_ignoring_case(name, known)) {
      return event;
    }
  }
  return ends_with_ignoring_case(name, "Event/Classic") ? Event::classic
         : name.starts_with("Microsoft-Windows-TCPIP")  ? Event::network
                                                        : Event::other;
}

std::string_view unpadded(std::string_view text) {
  skip_blanks(text);
  skip_last_blanks(text);
  return text;
}

bool is_heading(std::string_view line, std::string_view heading) {
  return equals_ignoring_case(unpadded(take_until(line, ',')), heading);
}

/// Takes a field that runs to the first `closer` that a comma or the end of the line follows.
std::optional<std::string_view> take_closed(std::string_view& text, char closer) {
  for (auto at = text.find(closer, 1); at != npos; at = text.find(closer, at + 1)) {
    std::string_view after = text.substr(at + 1);
    skip_blanks(after);
    if (after.empty() || consume_prefix(after, ",")) {
      return std::exchange(text, after).substr(0, at + 1);
    }
  }
  return std::nullopt;
}

/// The last of the "MODULE!FUNCTION" fields in `text`.
std::string_view last_function(std::string_view text) {
  for (auto comma = text.rfind(','); comma != npos;
       comma = comma == 0 ? npos : text.rfind(',', comma - 1)) {
    const auto field = unpadded(text.substr(comma + 1));
    const auto stop = field.find_first_of("!,<>:");
    if (stop != npos && field[stop] == '!') {
      return field;
    }
  }
  return unpadded(text);
}

}  // namespace

std::uint64_t Row::number(Column column) const {
  const std::string_view field = text(column);
  const auto value = field.starts_with("0x") ? parse_hex(field) : parse_decimal(field);
  if (!value) {
    throw BadField{column};
  }
  return *value;
}

ProcessField Row::process() const {
  std::string_view field = text(Column::process);
  const bool closed = consume_suffix(field, ")");
  const auto pid = take_last_decimal(field);
  const bool negative = consume_suffix(field, "-");
  skip_last_blanks(field);
  if (!closed || !pid || *pid > UINT32_MAX || !consume_suffix(field, "(")) {
    throw BadField{Column::process};
  }
  skip_last_blanks(field);
  if (consume_prefix(field, "\"")) {
    consume_suffix(field, "\"");
  }
  return {field, negative ? UINT32_MAX : static_cast<std::uint32_t>(*pid)};
}

bool is_dump(std::string_view head) {
  while (!head.empty()) {
    if (is_heading(trim(take_until(head, '\n')), "BeginHeader")) {
      return true;
    }
  }
  return false;
}

Dump::Dump(std::string encoding) : encoding_(std::move(encoding)) {
  if (!encoding_.empty()) {
    const auto nothing = stream_of(std::string_view());
    const auto checked = decode(*nothing, encoding_);
  }
}

std::string Dump::decoded(std::string_view text) const {
  if (encoding_.empty() || std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
    return std::string(text);
  }
  const auto source = stream_of(text);
  return std::string(read_all(*decode(*source, encoding_)).view());
}

void Dump::add_layout(std::string_view line) {
  const auto name = unpadded(take_until(line, ','));
  Layout layout{event_of(name)};
  for (line = line.substr(0, line.find_last_not_of(", \t") + 1); !line.empty();) {
    const auto title = unpadded(take_until(line, ','));
    const auto* known = std::ranges::find_if(
        column_names, [&](std::string_view column) { return equals_ignoring_case(title, column); });
    const auto column = static_cast<Column>(known - column_names);
    const bool is_free =
        column == Column::command_line || (column == Column::thread_name && line.empty());
    const Shape shape = ends_with_ignoring_case(title, "PID)")             ? Shape::process
                        : ends_with_ignoring_case(title, "Image!Function") ? Shape::function
                        : is_free                                          ? Shape::rest
                                                                           : Shape::plain;
    layout.fields.push_back({column, shape});
  }
  if (layout.event == Event::pdb && layout.fields.size() >= 6) {
    // After the process: the image's base, then the GUID, age and path of its PDB.
    for (std::size_t i = 2;
         const Column column : {Column::base, Column::guid, Column::number, Column::file}) {
      layout.fields[i++].column = column;
    }
  }
  const Index index = names_.intern(name);
  layouts_.resize(names_.size());
  layouts_[index] = std::move(layout);
}

const Dump::Layout* Dump::layout_of(std::string_view name) {
  if (last_name_ == no_index || names_[last_name_] != name) {
    last_name_ = names_.intern(name);
    layouts_.resize(names_.size());
  }
  return layouts_[last_name_].fields.empty() ? nullptr : &layouts_[last_name_];
}

void Dump::read_summary(std::string_view line) {
  const auto value = [&](std::string_view key) {
    std::string_view text = unpadded(text_after(line, key));
    return take_decimal(text).value_or(0);
  };
  start_time = etl::unix_milliseconds(value("Trace Start:"));
  is_32_bit = value("PointerSize:") == 4;
  if (value("Events Lost:") + value("Buffers lost:") > 0) {
    warnings.push_back({"lost-events", fmt::format("the trace lost {} events and {} buffers",
                                                   value("Events Lost:"), value("Buffers lost:"))});
  }
}

bool Dump::split(const Layout& layout, std::string_view text, Row& row) {
  const auto set = [&](const Field& field, std::string_view value) {
    row.fields_[static_cast<std::size_t>(field.column)] = value;
  };
  for (auto field = layout.fields.begin(); field != layout.fields.end(); ++field) {
    skip_blanks(text);
    if (text.empty()) {
      return field + 1 == layout.fields.end() && field->shape == Shape::plain;
    }
    if (field->shape == Shape::function) {
      // The columns after the functions are taken from the right, less a spreadsheet's empty ones.
      take_last_while(text, [](char c) { return c == ',' || is_blank(c); });
      for (auto last = layout.fields.end() - 1; last->shape != Shape::function; --last) {
        const auto comma = text.rfind(',');
        if (comma == npos) {
          return false;
        }
        set(*last, unpadded(text.substr(comma + 1)));
        text = text.substr(0, comma);
      }
      set({Column::function, {}},
          field->column == Column::function ? unpadded(text) : last_function(text));
      return true;
    }
    if (field->shape == Shape::rest) {
      set(*field, unpadded(text));
      return true;
    }
    if (field->shape == Shape::process || text[0] == '"') {
      const auto value = take_closed(text, field->shape == Shape::process ? ')' : '"');
      if (value) {
        set(*field, field->shape == Shape::process ? *value : value->substr(1, value->size() - 2));
        continue;
      }
      if (text[0] == '"') {
        return false;
      }
    }
    std::string_view value = take_while(text, [](char c) { return c != ','; });
    consume_prefix(text, ",");
    skip_last_blanks(value);
    set(*field, value);
  }
  return true;
}

void Dump::read(Stream& stream, const std::function<void(const Row&)>& visit) {
  enum class Part { above, header, rows } part = Part::above;
  LineReader lines(stream);
  DamagedLines damaged(warnings);
  while (const auto line = lines.next()) {
    std::string_view text = *line;
    skip_blanks(text);
    if (part != Part::rows && is_heading(text, part == Part::above ? "BeginHeader" : "EndHeader")) {
      part = part == Part::above ? Part::header : Part::rows;
      continue;
    }
    if (part == Part::header) {
      add_layout(text);
      continue;
    }
    Row row;
    row.line = text;
    row.name = unpadded(take_until(text, ','));
    const Layout* layout = part == Part::rows && !row.name.empty() ? layout_of(row.name) : nullptr;
    row.event = layout != nullptr ? layout->event : Event::other;
    const bool unended = lines.ending().empty();
    std::string problem;
    bool whole = row.event == Event::other && !unended
                     ? true
                     : layout == nullptr || split(*layout, text, row);
    if (layout == nullptr && part == Part::rows && !row.name.empty()) {
      std::string_view time = text;
      if (row.name.starts_with("OS Version:")) {
        read_summary(row.line);
      } else if (!parse_decimal(unpadded(take_until(time, ','))) && !contains(row.line, "RSDS") &&
                 !contains(row.line, "CodeView")) {
        problem = "it is not a row of an event";
        whole = false;
      }
    }
    try {
      if (whole || !unended) {
        visit(row);
      }
    } catch (const BadField& bad) {
      problem = fmt::format("its {} is missing or damaged",
                            column_names[static_cast<std::size_t>(bad.column)]);
    }
    // A function's name can be cut unseen, but a whole dump does not end inside a stack.
    if (unended &&
        (!whole || !problem.empty() ||
         (row.event == Event::stack && !row.line.ends_with(row.text(Column::address))))) {
      warnings.push_back({"truncated", fmt::format("it ends inside line {}", lines.number())});
    } else if (!problem.empty()) {
      damaged.add(lines.number(), problem);
    }
  }
  damaged.finish();
  if (part != Part::rows) {
    throw Error(fmt::format("the dump ends at line {}, inside its header", lines.number()));
  }
}

}  // namespace symbolicate::xperf
