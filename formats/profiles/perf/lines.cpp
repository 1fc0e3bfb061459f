#include "formats/profiles/perf/lines.h"

#include <algorithm>
#include <array>

#include "base/scan.h"

namespace symbolicate::perf {
namespace {

/// Takes "+0x1a" off the end.
std::optional<std::uint64_t> take_last_offset(std::string_view& text) {
  const auto plus = text.rfind("+0x");
  const auto offset =
      plus == std::string_view::npos ? std::nullopt : parse_hex(text.substr(plus + 1));
  text = offset ? text.substr(0, plus) : text;
  return offset;
}

bool is_page_size(std::string_view word) {
  return word == "N/A" || (take_decimal(word) && word.size() == 1 && contains("KMG", word));
}

}  // namespace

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
    frame.file_offset = take_last_offset(frame.dso);
    consume_suffix(frame.dso, " (deleted)");
  }
  frame.offset = take_last_offset(text);
  frame.symbol = text == "[unknown]" ? "" : text;
  return frame;
}

std::string_view without_later_fields(std::string_view frame) {
  const auto last_of = [&](std::string_view part) { return frame.rfind(part) + 1; };
  if (const std::size_t open = std::max(last_of(" (/"), last_of(" ([")); open != 0) {
    std::size_t end = open + 1;
    for (int depth = 1; depth > 0 && end < frame.size(); ++end) {
      depth += frame[end] == '(' ? 1 : frame[end] == ')' ? -1 : 0;
    }
    if (!frame.substr(end).starts_with("+0x")) {  // Else it is a part of a JIT function's name.
      return frame.substr(0, end);
    }
  }
  for (const std::string_view field : {" ABI:", " 0x", " ilen:", " insn:"}) {
    frame = frame.substr(0, frame.find(field));
  }
  const std::size_t offset = frame.rfind("+0x");
  return offset == std::string_view::npos || frame.ends_with(')')
             ? frame
             : frame.substr(0, frame.find_first_not_of("0123456789abcdef", offset + 3));
}

bool is_other_field(std::string_view line) {
  static constexpr std::array starts{
      "|", "ABI:", "insn:", "ilen:", "IPC:", "metric:", "BPF ", "...", "instruction trace error"};
  static constexpr std::array branch_marks{"/P/", "/M/", "/-/", "\tinsn: "};
  std::string_view text = trim(line);
  if (std::ranges::any_of(starts, [&](const char* it) { return text.starts_with(it); }) ||
      line.starts_with("\t\t") || (line.starts_with('\t') && text.ends_with(':'))) {
    return true;
  }
  // Branches may also follow a header, which has a time or an event.
  if (!text.ends_with(')') && !contains(text.substr(0, text.find('/')), ": ") &&
      std::ranges::any_of(branch_marks, [&](const char* it) { return contains(text, it); })) {
    return true;
  }
  const std::string_view first = take_word(text);
  const bool is_hex_dump =
      first.size() == 5 && first.ends_with(':') && parse_hex(first.substr(0, 4));
  return is_hex_dump || is_page_size(first);
}

std::optional<MappingRecord> parse_mapping(std::string_view text) {
  skip_blanks(text);
  const auto task = take_task(text);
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
  const bool is_code = contains(take_word(text), "x");
  text = trim(text);
  consume_suffix(text, " (deleted)");
  return MappingRecord{task->pid, *start, *size, *offset, is_code, take_until(range, '>'), text};
}

std::optional<event::Id> take_id(std::string_view& text) {
  const bool negative = consume_prefix(text, "-");
  const auto number = take_decimal(text);
  if (!number || *number > UINT32_MAX) {
    return std::nullopt;
  }
  return static_cast<event::Id>(*number) * (negative ? -1 : 1);
}

std::optional<event::Task> take_task(std::string_view& text) {
  const auto pid = take_id(text);
  const bool separated = consume_prefix(text, "/") || consume_prefix(text, ":");
  const auto tid = take_id(text);
  return pid && separated && tid ? std::optional(event::Task{*pid, *tid}) : std::nullopt;
}

std::optional<BuildIdLine> parse_build_id(std::string_view line) {
  const auto id = take_while(line, is_hex_digit);
  const auto path = trim(line);
  const bool is_path = line.starts_with(' ') && (path.starts_with('/') || path.starts_with('['));
  return id.size() >= 16 && is_path ? std::optional(BuildIdLine{id, path}) : std::nullopt;
}

}  // namespace symbolicate::perf
