#include "formats/profiles/perf/header.h"

#include <algorithm>

#include "base/scan.h"
#include "formats/profiles/perf/lines.h"

namespace symbolicate::perf {
namespace {

constexpr auto nowhere = std::string_view::npos;
constexpr std::string_view record_prefix = "PERF_RECORD_";

bool has_only(std::string_view word, std::string_view letters) {
  return !word.empty() && word.find_first_not_of(letters) == nowhere;
}
bool is_cpu(std::string_view word) {
  return consume_prefix(word, "[") && consume_suffix(word, "]") && has_only(word, "-0123456789");
}
bool is_task(std::string_view word) { return has_only(word, "-/0123456789"); }
std::string_view last_word(std::string_view text) { return take_last_word(text); }

/// "602.335550", with 1 to 9 decimals.
std::optional<std::uint64_t> parse_time(std::string_view text) {
  constexpr std::uint64_t per_second = 1'000'000'000;
  const auto seconds = parse_decimal(take_until(text, '.'));
  auto fraction = parse_decimal(text);
  if (!seconds || !fraction || text.size() > 9 || *seconds >= UINT64_MAX / per_second) {
    return std::nullopt;
  }
  for (std::size_t digits = text.size(); digits < 9; ++digits) {
    *fraction *= 10;
  }
  return *seconds * per_second + *fraction;
}

/// Reads what stands before the time. A command may hold spaces and digits, so from the right.
void parse_task(std::string_view text, Header& header) {
  std::string_view word = take_last_word(text);
  if (word.size() > 8 && word[2] == ':' && has_only(last_word(text), "-0123456789")) {
    take_last_word(text);  // The date and the time of day.
    word = take_last_word(text);
  }
  if (!word.empty() && !is_digit(word[0]) && has_only(word, "KUHGgMESp") &&
      (is_cpu(last_word(text)) || is_task(last_word(text)))) {
    word = take_last_word(text);
  }
  if (is_cpu(word)) {
    word = take_last_word(text);
  }
  std::string_view ids = word;
  const auto first = take_id(ids);
  const auto second = consume_prefix(ids, "/") ? take_id(ids) : std::nullopt;
  if (first && ids.empty()) {
    header.pid = second ? first : std::nullopt;
    header.tid = second ? second : first;
    header.command = trim(text);
  } else {
    header.command = trim({text.data(), text.size() + word.size()});
  }
}

void parse_event(std::string_view text, Header& header) {
  header.rest = text;
  if (!header.record().empty()) {
    return;
  }
  std::string_view word = take_word(text);
  if (const auto period = parse_decimal(word)) {
    std::string_view after = text;
    const auto next = take_word(after);
    // A number before a name or a DSO, or alone in a wide column, is the address of a frame.
    const bool is_wide = header.rest.size() - text.size() > address_width;
    const bool precedes_frame =
        parse_hex(next) && (!trim(after).empty() || text.size() - after.size() > address_width);
    if (next.empty() ? is_wide : !next.ends_with(':') && !precedes_frame) {
      return;
    }
    header.period = period;
    header.rest = text;
    word = take_word(text);
  }
  if (consume_suffix(word, ":")) {
    header.event = word;
    header.rest = text;
  }
}

/// Where the blanks begin before the last number that is printed as wide as a sample's address is.
/// Data addresses and weights are as wide, and come before it.
std::size_t find_address_column(std::string_view text) {
  std::size_t found = nowhere;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    const std::string_view word = take_word(rest);
    if (text.size() - rest.size() - start > address_width && parse_hex(word) &&
        !rest.starts_with(" |")) {
      found = start;
    }
  }
  return found;
}

}  // namespace

std::string_view Header::record() const {
  std::string_view text = rest;
  skip_blanks(text);
  return consume_prefix(text, record_prefix) ? text : std::string_view();
}

std::string_view Header::own_frame() const {
  if (rest.empty()) {
    return {};
  }
  const std::size_t column = find_address_column(rest);
  const std::string_view text =
      without_later_fields(trim(rest.substr(column == nowhere ? 0 : column)));
  const auto frame = parse_frame(text);
  const bool may_be_tracepoint = contains(rest, "=") && (column == nowhere || contains(text, "="));
  return frame && (!frame->dso.empty() || !may_be_tracepoint) ? text : std::string_view();
}

std::optional<Header> parse_timed_header(std::string_view line) {
  // Only a command, of at most 15 bytes, and the time of day have colons before the time's.
  int colons_left = 18;
  for (auto colon = line.find(':'); colon != nowhere && colons_left-- > 0;
       colon = line.find(':', colon + 1)) {
    std::string_view before = line.substr(0, colon);
    if (const auto time = parse_time(take_last_word(before))) {
      Header header{.nanoseconds = time};
      parse_task(before, header);
      parse_event(line.substr(colon + 1), header);
      return header;
    }
  }
  return std::nullopt;
}

Header parse_untimed_header(std::string_view line) {
  Header header;
  const std::size_t record = line.find(record_prefix);
  std::string_view task = line.substr(0, record != nowhere ? record : find_address_column(line));
  header.rest = line.substr(task.size());
  // A command's words may end in a colon too, but only the event follows a number or comes last.
  bool follows_number = false;
  for (std::string_view rest = task; record == nowhere && !rest.empty();) {
    const std::size_t start = task.size() - rest.size();
    std::string_view word = take_word(rest);
    if ((follows_number || trim(rest).empty()) && consume_suffix(word, ":")) {
      header.event = word;
      header.rest = line.substr(task.size() - rest.size());
      task = task.substr(0, start);
      break;
    }
    follows_number |= is_task(word) || is_cpu(word);
  }
  // A period is told from a tid by its wider column, or by what comes before it.
  constexpr std::size_t period_width = 10;
  skip_last_blanks(task);
  std::string_view before = task;
  const auto number = parse_decimal(take_last_word(before));
  skip_last_blanks(before);
  const std::string_view previous = last_word(before);
  if (number && (task.size() - before.size() >= period_width + (before.empty() ? 0 : 1) ||
                 is_cpu(previous) || (is_task(previous) && contains(previous, "/")))) {
    header.period = number;
    task = before;
  }
  parse_task(task, header);
  return header;
}

}  // namespace symbolicate::perf
