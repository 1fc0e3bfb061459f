#include "formats/profiles/apple/lines.h"

#include <array>
#include <chrono>

#include "model/identity.h"

namespace symbolicate::apple {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr auto tree_marks = [] {
  std::array<bool, 256> marks{};
  for (const char mark : std::string_view(" +!:|*")) {
    marks[static_cast<unsigned char>(mark)] = true;
  }
  return marks;
}();

std::uint64_t parse_address(std::string_view text) {
  return text.starts_with("0x") ? parse_hex(text).value_or(no_address) : no_address;
}

/// Takes " + N" off the end.
std::optional<std::uint64_t> take_offset(std::string_view& text) {
  std::string_view before = text;
  const auto offset = take_last_decimal(before);
  if (!offset || !consume_suffix(before, " + ")) {
    return std::nullopt;
  }
  text = before;
  return offset;
}

/// Finds the last "[0x…]". Returns the text before it, and leaves in `text` what follows it.
std::string_view take_addresses(std::string_view& text, FrameText& frame) {
  const auto open = text.rfind("[0x");
  const auto close = open == npos ? npos : text.find(']', open);
  if (close == npos) {
    return std::exchange(text, {});
  }
  const auto before = trim(text.substr(0, open));
  frame.addresses = text.substr(open + 1, close - open - 1);
  frame.address = parse_address(frame.addresses.substr(0, frame.addresses.find(',')));
  frame.span = text.substr(0, close + 1);
  text = trim(text.substr(close + 1));
  return before;
}

/// "SYMBOL  (in MODULE) + N  [H]  FILE:LINE" or "???  (in MODULE)  load address H + H  [H]".
FrameText parse_sample_frame(std::string_view text) {
  FrameText frame;
  const std::string_view whole = text;
  std::string_view before = take_addresses(text, frame);
  if (const SourceLine source = parse_source_line(text); source.file.size() < text.size()) {
    frame.source = source;
    frame.span = whole;
  }
  const auto in = before.rfind(" (in ");
  const auto close = in == npos ? npos : before.rfind(')');
  if (close == npos || close < in) {
    frame.symbol = before;
    return frame;
  }
  frame.symbol = trim(before.substr(0, in));
  frame.module = before.substr(in + 5, close - in - 5);
  std::string_view detail = trim(before.substr(close + 1));
  if (consume_prefix(detail, "+ ")) {
    frame.offset = take_decimal(detail).value_or(0);
  } else if (consume_prefix(detail, "load address ")) {
    frame.base = parse_address(take_word(detail));
  }
  if (frame.module == "<unknown binary>") {
    frame.module = {};
  }
  return frame;
}

/// "SYMBOL + N (FILE:LINE in MODULE + N) [H] (STATE)", of which only the address is always there.
FrameText parse_spindump_frame(std::string_view text) {
  FrameText frame;
  std::string_view before = take_addresses(text, frame);
  if (frame.address == no_address) {
    frame.symbol = before;
    return frame;
  }
  if (auto place = take_last_parentheses(before)) {
    if (const auto offset = take_offset(*place); offset && *offset <= frame.address) {
      frame.base = frame.address - *offset;
    }
    const auto in = place->find(" in ");
    if (in != npos && place->substr(0, in).find_first_of(":.") != npos) {
      frame.source = parse_source_line(place->substr(0, in));
      place->remove_prefix(in + 4);
    }
    frame.module = *place;
  }
  frame.offset = take_offset(before).value_or(0);
  frame.symbol = before;
  return frame;
}

/// "MODULE H SYMBOL + N (FILE:LINE)" or "MODULE H 0xBASE + N".
FrameText parse_crash_frame(std::string_view text) {
  FrameText frame;
  auto at = text.find("0x");
  while (at != npos && at > 0 && !is_blank(text[at - 1])) {
    at = text.find("0x", at + 1);
  }
  if (at == npos) {
    frame.symbol = text.starts_with('<') ? text : "";
    return frame;
  }
  frame.module = trim(text.substr(0, at));
  text.remove_prefix(at);
  frame.address = parse_address(take_word(text));
  skip_blanks(text);
  frame.span = text;
  std::string_view before = text;
  const auto source = take_last_parentheses(before);
  if (source && contains(*source, ":") && !contains(*source, "::")) {
    frame.source = parse_source_line(*source);
    text = before;
  }
  frame.offset = take_offset(text).value_or(0);
  frame.base = parse_address(text);
  // Without a symbol, backtrace_symbols() gives the offset from the module, under its name.
  constexpr std::uint64_t page_size = 4096;
  if ((text == frame.module || text.ends_with("mh_execute_header")) &&
      frame.offset <= frame.address && (frame.address - frame.offset) % page_size == 0) {
    frame.base = frame.address - frame.offset;
  }
  frame.symbol = frame.base != no_address || text == "0" ? "" : text;
  if (frame.module == "???") {
    frame.module = {};
  }
  return frame;
}

/// "Thread_N: NAME   DispatchQueue_N: LABEL  (serial)"
std::optional<ThreadLine> parse_sample_thread(std::string_view text) {
  if (!consume_prefix(text, "Thread_") || contains(text, " (in ")) {
    return std::nullopt;
  }
  ThreadLine thread{.tid = std::string(take_while(text, is_digit))};
  const auto queue_at = text.find(" DispatchQueue_");
  std::string_view queue = queue_at == npos ? "" : text_after(text.substr(queue_at), ": ");
  take_last_parentheses(queue);
  thread.name = text.starts_with(':') ? trim(text.substr(0, queue_at).substr(1)) : queue;
  thread.is_main = queue == "com.apple.main-thread" || thread.name == "Main Thread";
  return thread;
}

/// "Thread 0xID  DispatchQueue "LABEL"(N)  Thread name "NAME"  …"
std::optional<ThreadLine> parse_spindump_thread(std::string_view text) {
  if (!consume_prefix(text, "Thread ") || !(text.starts_with("0x") || text.starts_with('<'))) {
    return std::nullopt;
  }
  const auto id = parse_hex(take_word(text));
  std::string_view name = text_after(text, "Thread name \"");
  std::string_view queue = text_after(text, "DispatchQueue \"");
  name = take_until(name, '"');
  queue = take_until(queue, '"');
  return ThreadLine{.tid = id ? std::to_string(*id) : "",
                    .name = std::string(name.empty() ? queue : name),
                    .is_main = queue == "com.apple.main-thread"};
}

/// "Thread N Crashed:: NAME  Dispatch queue: LABEL"
std::optional<ThreadLine> parse_crash_thread(std::string_view text) {
  if (text == "Last Exception Backtrace:" || text.starts_with("Application Specific Backtrace")) {
    return ThreadLine{.name = std::string(take_until(text, ':')), .all_callers = true};
  }
  if (!consume_prefix(text, "Thread ")) {
    return std::nullopt;
  }
  ThreadLine thread{.tid = std::string(take_while(text, is_digit))};
  thread.is_main = thread.tid == "0";
  thread.has_crashed = consume_prefix(text, " Crashed");
  if (!consume_prefix(text, " Attributed")) {  // The thread that a watchdog or a limit blames.
    consume_prefix(text, " Highlighted");
  }
  thread.only_names = consume_prefix(text, " name");
  if (thread.tid.empty() || take_while(text, [](char c) { return c == ':'; }).empty()) {
    return std::nullopt;
  }
  const auto name = trim(text.substr(0, text.find("Dispatch queue:")));
  thread.name = name.empty() ? trim(text_after(text, "Dispatch queue:")) : name;
  return thread;
}

}  // namespace

std::optional<CountedLine> parse_counted(std::string_view line, ReportKind kind) {
  const auto prefix =
      take_while(line, [](char c) { return tree_marks[static_cast<unsigned char>(c)]; });
  const auto number = take_decimal(line);
  if (!number || line.empty() || !is_blank(line[0])) {
    return std::nullopt;
  }
  skip_blanks(line);
  skip_last_blanks(line);
  CountedLine counted{prefix.size(), *number, line, prefix.ends_with('*')};
  if (kind == ReportKind::spindump) {
    const auto last = take_last_decimal(line);
    const auto first = consume_suffix(line, "-") ? take_last_decimal(line) : last;
    if (first && last && *first <= *last && *last <= UINT32_MAX && consume_suffix(line, " ") &&
        !line.ends_with('+')) {
      skip_last_blanks(line);
      counted.text = line;
      counted.first_step = *first;
      counted.last_step = *last;
    }
  }
  return counted;
}

FrameText parse_frame(std::string_view text, ReportKind kind) {
  const bool is_marked_inlined = consume_suffix(text, " [inlined]");
  FrameText frame = kind == ReportKind::sample     ? parse_sample_frame(text)
                    : kind == ReportKind::spindump ? parse_spindump_frame(text)
                                                   : parse_crash_frame(text);
  frame.is_marked_inlined = is_marked_inlined;
  if (frame.symbol == "???") {
    frame.symbol = {};
  }
  return frame;
}

std::optional<ThreadLine> parse_thread(std::string_view text, ReportKind kind) {
  return kind == ReportKind::sample     ? parse_sample_thread(text)
         : kind == ReportKind::spindump ? parse_spindump_thread(text)
                                        : parse_crash_thread(text);
}

std::optional<Image> parse_image(std::string_view text) {
  consume_prefix(text, "*");
  const std::uint64_t start = parse_address(take_word(text));
  const bool has_dash = take_word(text) == "-";
  const auto last = take_word(text);
  if (start == no_address || !has_dash || (last != "???" && parse_address(last) == no_address)) {
    return std::nullopt;
  }
  const auto is_uuid_part = [](char c) { return is_hex_digit(c) || c == '-'; };
  for (auto rest = text_after(text, "<"); !rest.empty(); rest = text_after(rest, "<")) {
    const auto uuid = take_while(rest, is_uuid_part);
    if (uuid.size() >= 32 && consume_prefix(rest, ">")) {
      const auto path = trim(rest);
      const bool has_path = !path.empty() && path != "???";
      return Image{start, parse_address(last), module_of(has_path ? path : take_word(text), uuid)};
    }
  }
  const auto path = text.find(" /");
  return Image{start, parse_address(last),
               module_of(path == npos ? take_word(text) : trim(text.substr(path)), "")};
}

ModuleId module_of(std::string_view path, std::string_view uuid) {
  ModuleId id{.debug_name = std::string(base_name(path)), .path = std::string(path)};
  id.name = id.debug_name;
  id.debug_id = normal_debug_id(uuid);
  id.code_id = id.debug_id.substr(0, 32);
  return id;
}

bool names_function(std::string_view symbol, std::uint64_t offset) {
  return offset <= std::uint64_t{1} << 20 && symbol != "<redacted>" &&
         !symbol.ends_with("mh_execute_header");
}

double parse_date(std::string_view text) {
  std::string_view date = take_word(text);
  std::string_view time = take_word(text);
  std::string_view zone = take_word(text);
  const auto field = [](std::string_view& from, char separator) {
    return static_cast<int>(
        std::min<std::uint64_t>(parse_decimal(take_until(from, separator)).value_or(0), 9999));
  };
  const int year = field(date, '-');
  const int month = field(date, '-');
  const std::chrono::year_month_day day = std::chrono::year(year) / month / field(date, '-');
  const int hour = field(time, ':');
  const int minute = field(time, ':');
  const auto second = parse_real(time);
  const int sign = consume_prefix(zone, "+") ? 1 : consume_prefix(zone, "-") ? -1 : 0;
  const int shift = field(zone, ' ');
  if (!day.ok() || !second || !(*second >= 0 && *second < 62) || sign == 0) {
    return 0;
  }
  const auto days = static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count());
  const int minutes = hour * 60 + minute - sign * (shift / 100 * 60 + shift % 100);
  return (days * 86400 + minutes * 60) * 1000 + *second * 1000;
}

}  // namespace symbolicate::apple
