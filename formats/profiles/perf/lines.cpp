#include "formats/profiles/perf/lines.h"

#include "base/scan.h"

namespace symbolicate::perf {
namespace {

std::optional<std::int64_t> take_id(std::string_view& text) {
  const bool negative = consume_prefix(text, "-");
  const auto number = take_decimal(text);
  if (!number || *number > UINT32_MAX) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*number) * (negative ? -1 : 1);
}

/// "602.335550", with 1 to 9 decimals.
std::optional<std::uint64_t> parse_time(std::string_view text) {
  const auto seconds = parse_decimal(take_until(text, '.'));
  auto fraction = parse_decimal(text);
  if (!seconds || !fraction || text.size() > 9 || *seconds > UINT32_MAX) {
    return std::nullopt;
  }
  for (std::size_t digits = text.size(); digits < 9; ++digits) {
    *fraction *= 10;
  }
  return *seconds * 1'000'000'000 + *fraction;
}

/// Reads what stands before the time. A command may hold spaces and digits, so from the right.
bool parse_task(std::string_view text, Header& header) {
  std::string_view ids = take_last_word(text);
  if (ids.starts_with('[') && ids.ends_with(']')) {
    ids = take_last_word(text);
  }
  const auto first = take_id(ids);
  const auto second = consume_prefix(ids, "/") ? take_id(ids) : std::nullopt;
  if (!first || !ids.empty()) {
    return false;
  }
  header.pid = second ? first : std::nullopt;
  header.tid = second.value_or(*first);
  header.command = trim(text);
  return true;
}

void parse_event(std::string_view text, Header& header) {
  header.rest = trim(text);
  if (header.is_record()) {
    return;
  }
  std::string_view word = take_word(text);
  if (const auto period = parse_decimal(word)) {
    std::string_view after = text;
    const auto next = take_word(after);
    // A number before a name or a DSO is the address of a frame.
    if (!next.empty() && !next.ends_with(':') && !(parse_hex(next) && !trim(after).empty())) {
      return;
    }
    header.period = period;
    header.rest = trim(text);
    word = take_word(text);
  }
  if (consume_suffix(word, ":")) {
    header.event = word;
    header.rest = trim(text);
  }
}

}  // namespace

std::optional<Header> parse_header(std::string_view line) {
  // Only a command can hold a colon before the time's, and it has at most 15 bytes.
  int colons_left = 16;
  for (auto colon = line.find(':'); colon != std::string_view::npos && colons_left-- > 0;
       colon = line.find(':', colon + 1)) {
    std::string_view before = line.substr(0, colon);
    const auto time = parse_time(take_last_word(before));
    Header header;
    if (time && parse_task(before, header)) {
      header.nanoseconds = *time;
      parse_event(line.substr(colon + 1), header);
      return header;
    }
  }
  return std::nullopt;
}

std::optional<FrameLine> parse_frame(std::string_view text) {
  const auto address = parse_hex(take_word(text));
  if (!address) {
    return std::nullopt;
  }
  FrameLine frame{.address = *address};
  text = trim(text);
  if (const auto dso = take_last_parentheses(text)) {
    frame.is_inlined = *dso == "inlined";
    frame.dso = frame.is_inlined ? "" : *dso;
    consume_suffix(frame.dso, " (deleted)");
  }
  if (const auto plus = text.rfind("+0x"); plus != std::string_view::npos) {
    frame.offset = parse_hex(text.substr(plus + 1));
    text = frame.offset ? text.substr(0, plus) : text;
  }
  frame.symbol = text == "[unknown]" ? "" : text;
  return frame;
}

std::optional<MappingRecord> parse_mapping(std::string_view text) {
  skip_blanks(text);
  const auto task = take_task_id(text);
  take_until(text, '[');
  std::string_view range = take_until(text, ']');
  const auto start = parse_hex(take_until(range, '('));
  const auto size = parse_hex(take_until(range, ')'));
  const bool has_offset = take_word(range) == "@";
  const auto offset = parse_hex(take_word(range));
  if (!task || !start || !size || !has_offset || !offset || !consume_prefix(text, ":")) {
    return std::nullopt;
  }
  take_until(range, '<');
  take_word(text);  // The permissions.
  text = trim(text);
  consume_suffix(text, " (deleted)");
  return MappingRecord{task->pid, *start, *size, *offset, take_until(range, '>'), text};
}

std::optional<TaskId> take_task_id(std::string_view& text) {
  const auto pid = take_id(text);
  const bool separated = consume_prefix(text, "/") || consume_prefix(text, ":");
  const auto tid = take_id(text);
  return pid && separated && tid ? std::optional(TaskId{*pid, *tid}) : std::nullopt;
}

std::optional<BuildIdLine> parse_build_id(std::string_view line) {
  const auto id = take_while(line, is_hex_digit);
  const auto path = trim(line);
  const bool is_path = line.starts_with(' ') && (path.starts_with('/') || path.starts_with('['));
  return id.size() >= 16 && is_path ? std::optional(BuildIdLine{id, path}) : std::nullopt;
}

bool is_user_file(std::string_view dso) {
  const auto name = base_name(dso);
  return !name.empty() && !dso.starts_with('[') && !dso.starts_with("//anon") &&
         !dso.starts_with("/memfd:") && !dso.starts_with("/anon_hugepage") &&
         !(name.starts_with("perf-") && name.ends_with(".map")) && !name.starts_with("vmlinux") &&
         !name.ends_with(".ko") && !contains(name, ".ko.");
}

}  // namespace symbolicate::perf
