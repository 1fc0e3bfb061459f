#include "base/json/emit.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/byte_masks.h"
#include "base/json/writer.h"
#include "base/text.h"

namespace symbolicate::json {
namespace {

constexpr std::size_t max_number_size = 32;

/// "000" to "999", and room to copy four bytes from anywhere in them.
constexpr auto digit_groups = [] {
  std::array<char, 3003> digits{};
  for (std::size_t group = 0; group < 1000; ++group) {
    digits[3 * group] = static_cast<char>('0' + group / 100);
    digits[3 * group + 1] = static_cast<char>('0' + group / 10 % 10);
    digits[3 * group + 2] = static_cast<char>('0' + group % 10);
  }
  return digits;
}();

/// The three digits of `group`, less the first `skipped`. It scribbles on the bytes after them.
char* format_group(char* at, std::size_t group, std::size_t skipped = 0) {
  std::memcpy(at, &digit_groups[3 * group + skipped], 4);
  return at + 3 - skipped;
}

/// Integers are most of a profile, and `std::to_chars` takes twice as long over them.
char* format_integer(char* at, std::uint64_t value) {
  const auto format_first = [at](std::size_t group) {
    return format_group(at, group, std::size_t{group < 10} + std::size_t{group < 100});
  };
  if (value < 1000) {
    return format_first(value);
  }
  at = value < 1'000'000 ? format_first(value / 1000) : format_integer(at, value / 1000);
  return format_group(at, value % 1000);
}

char* format_number(char* at, double value) {
  if (!std::isfinite(value)) {
    return std::copy_n("null", 4, at);
  }
  if (std::abs(value) < 0x1p53) {
    if (const auto whole = static_cast<std::int64_t>(value); static_cast<double>(whole) == value) {
      *at = '-';
      return format_integer(whole < 0 ? at + 1 : at, static_cast<std::uint64_t>(std::abs(whole)));
    }
  }
  return std::to_chars(at, at + max_number_size, value).ptr;
}

char* format_time(char* at, double value) {
  constexpr std::uint64_t million = 1'000'000;
  if (!(std::abs(value) < 1e9)) {
    return format_number(at, value);
  }
  const auto nanoseconds = static_cast<std::uint64_t>(std::llrint(std::abs(value) * million));
  if (value < 0 && nanoseconds > 0) {
    *at++ = '-';
  }
  at = format_integer(at, nanoseconds / million);
  const std::uint64_t fraction = nanoseconds % million;
  if (fraction == 0) {
    return at;
  }
  *at++ = '.';
  char* end = format_group(format_group(at, fraction / 1000), fraction % 1000);
  while (end[-1] == '0') {
    --end;
  }
  return end;
}

/// Whether it is all ASCII that needs no escape.
bool is_plain(std::string_view text) {
  for (; text.size() >= 16; text.remove_prefix(16)) {
    if (const Bytes16 b = load16(text.data());
        to_bits((b < ' ') | (b == '"') | (b == '\\') | (b == 0x7F)) != 0) {
      return false;
    }
  }
  return std::ranges::none_of(text, [](char c) {
    return static_cast<signed char>(c) < ' ' || c == '"' || c == '\\' || c == 0x7F;
  });
}

}  // namespace

void emit_integer(Sink& out, std::uint64_t value) {
  out.commit(format_integer(out.reserve(max_number_size), value));
}

void emit_number(Sink& out, double value) {
  out.commit(format_number(out.reserve(max_number_size), value));
}

void emit_time(Sink& out, double value) {
  out.commit(format_time(out.reserve(max_number_size), value));
}

void emit_string(Sink& out, std::string_view text) {
  if (is_plain(text)) {
    out.put('"');
    out.write(text);
    out.put('"');
  } else {
    out.write(quote(text));
  }
}

void emit_raw(Sink& out, std::string_view json) {
  Bytes16 all{};
  std::string_view rest = json;
  for (; rest.size() >= 16; rest.remove_prefix(16)) {
    all |= load16(rest.data());
  }
  const bool is_ascii = to_bits(all < 0) == 0 && std::ranges::none_of(rest, [](char c) {
                          return static_cast<signed char>(c) < 0;
                        });
  is_ascii ? out.write(json) : out.write(valid_utf8(json));
}

std::string time_text(double value) {
  std::array<char, max_number_size> text{};
  return {text.data(), format_time(text.data(), value)};
}

}  // namespace symbolicate::json
