#include "base/json/cursor.h"

#include <fmt/core.h>
#include <rapidjson/encodings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "base/interner.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate::json {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Adds the digits at `at` to `value`, which may wrap, and returns where they end.
const char* take_digits(const char* at, const char* end, std::uint64_t& value) {
  for (; at != end && is_digit(*at); ++at) {
    value = value * 10 + static_cast<unsigned>(*at - '0');
  }
  return at;
}

constexpr std::string_view escape_letters = "\"\\/bfnrt";
constexpr std::string_view escape_values = "\"\\/\b\f\n\r\t";

/// The code unit of the "\uXXXX" that `text` begins with, if it does.
std::optional<std::uint64_t> code_unit(std::string_view text) {
  const bool fits = text.size() >= 6 && text.starts_with("\\u") && (text[3] | 0x20) != 'x';
  return fits ? parse_hex(text.substr(2, 4)) : std::nullopt;
}

/// Takes one escape, or a surrogate pair, from `text`, whose escapes are known to be well formed.
void unescape_one(std::string_view& text, std::string& out) {
  if (text[1] != 'u') {
    out += escape_values[escape_letters.find(text[1])];
    text.remove_prefix(2);
    return;
  }
  std::uint64_t character = code_unit(text).value_or(0);
  text.remove_prefix(6);
  if (const auto low = code_unit(text).value_or(0); character >> 10 == 0x36 && low >> 10 == 0x37) {
    character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
    text.remove_prefix(6);
  } else if (character >> 11 == 0x1B) {
    character = 0xFFFD;
  }
  struct {
    std::string& bytes;
    void Put(char byte) { bytes += byte; }
  } stream{out};
  rapidjson::UTF8<>::Encode(stream, static_cast<unsigned>(character));
}

}  // namespace

char Cursor::peek_past_space() {
  while (next_ != end_ && (*next_ == ' ' || *next_ == '\n' || *next_ == '\r' || *next_ == '\t')) {
    ++next_;
  }
  return next_ == end_ ? '\0' : *next_;
}

void Cursor::fail(std::string_view problem) const {
  throw Error(fmt::format("byte {}: {}", next_ - origin_, problem));
}

void Cursor::fail_expecting(char wanted) const { fail(fmt::format("expected '{}'", wanted)); }

void Cursor::skip_number() {
  const char* at = next_;
  const auto skip_digits = [&] {
    if (at == end_ || !is_digit(*at)) {
      fail("expected a value");
    }
    at = std::find_if_not(at + 1, end_, [](char c) { return is_digit(c); });
  };
  const auto skip_either = [&](char a, char b) {
    const bool found = at != end_ && (*at == a || *at == b);
    at += found ? 1 : 0;
    return found;
  };
  skip_either('-', '-');
  if (!skip_either('0', '0')) {
    skip_digits();
  }
  if (skip_either('.', '.')) {
    skip_digits();
  }
  if (skip_either('e', 'E')) {
    skip_either('+', '-');
    skip_digits();
  }
  next_ = at;
}

double Cursor::number() {
  if (null()) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  // Up to 15 digits and a power of ten are both exact, so their quotient is correctly rounded.
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const char* const start = next_;
  std::uint64_t digits = 0;
  const char* const point = take_digits(start, end_, digits);
  const bool has_point = point != end_ && *point == '.';
  const char* const stop = has_point ? take_digits(point + 1, end_, digits) : point;
  if (point != start && stop - start <= 15 && is_digit(stop[-1]) &&
      (stop == end_ || (*stop | 0x20) != 'e')) {
    next_ = stop;
    const auto whole = static_cast<double>(static_cast<std::int64_t>(digits));
    return has_point ? whole / powers[static_cast<std::size_t>(stop - point - 1)] : whole;
  }
  skip_number();
  double value = 0;
  if (std::from_chars(start, next_, value).ec != std::errc{}) {
    fail("a number is out of range");
  }
  return value;
}

std::uint32_t Cursor::index() {
  if (null()) {
    return no_index;
  }
  std::uint64_t digits = 0;
  const char* const stop = take_digits(next_, end_, digits);
  if (stop != next_ && stop - next_ <= 9 &&
      (stop == end_ || (*stop != '.' && (*stop | 0x20) != 'e'))) {
    next_ = stop;
    return static_cast<std::uint32_t>(digits);
  }
  const double value = number();
  if (value >= no_index || (value > 0 && value != static_cast<std::uint32_t>(value))) {
    fail("expected an index");
  }
  return value < 0 ? no_index : static_cast<std::uint32_t>(value);
}

void Cursor::skip_escape() {
  const std::string_view rest(next_, end_);
  if (rest.size() >= 2 && contains(escape_letters, rest.substr(1, 1))) {
    next_ += 2;
  } else if (code_unit(rest)) {
    next_ += 6;
  } else {
    fail("invalid escape in a string");
  }
}

std::string_view Cursor::finish_string(const char* start) {
  while (next_ != end_ && *next_ != '"') {
    if ((*next_ & ~0x1F) == 0) {
      fail("control character in a string");
    }
    *next_ == '\\' ? skip_escape() : static_cast<void>(++next_);
  }
  if (next_ == end_) {
    fail("unterminated string");
  }
  return {start, next_++};
}

std::string_view Cursor::string(std::string& storage) {
  std::string_view text = escaped_string();
  std::size_t escape = text.find('\\');
  if (escape == std::string_view::npos) {
    return text;
  }
  storage.clear();
  for (; escape != std::string_view::npos; escape = text.find('\\')) {
    storage += text.substr(0, escape);
    text.remove_prefix(escape);
    unescape_one(text, storage);
  }
  return storage += text;
}

void Cursor::skip_value(std::size_t depth) {
  if (depth > max_depth) {
    fail(fmt::format("nested deeper than the limit of {}", max_depth));
  }
  switch (peek()) {
    case '"':
      escaped_string();
      break;
    case '{':
      object([&](std::string_view) { skip_value(depth + 1); });
      break;
    case '[':
      array([&] { skip_value(depth + 1); });
      break;
    case 't':
      literal("true");
      break;
    case 'f':
      literal("false");
      break;
    case 'n':
      literal("null");
      break;
    default:
      skip_number();
  }
}

}  // namespace symbolicate::json
