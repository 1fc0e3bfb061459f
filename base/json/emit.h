#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/bytes/sink.h"

// Single JSON values straight into a sink, for the tables that are most of a profile.
namespace symbolicate::json {

/// The room that each `format_` function needs. It returns where its text ends, and may scribble on
/// the rest.
inline constexpr std::size_t max_number_size = 32;

/// The three digits of `group`, less the first `skipped`.
inline char* format_group(char* at, std::size_t group, std::size_t skipped = 0) {
  // "000" to "999", and room to copy four bytes from anywhere in them.
  static constexpr auto groups = [] {
    std::array<char, 3003> digits{};
    for (std::size_t value = 0; value < 1000; ++value) {
      digits[3 * value] = static_cast<char>('0' + value / 100);
      digits[3 * value + 1] = static_cast<char>('0' + value / 10 % 10);
      digits[3 * value + 2] = static_cast<char>('0' + value % 10);
    }
    return digits;
  }();
  std::memcpy(at, &groups[3 * group + skipped], 4);
  return at + 3 - skipped;
}

char* format_large_integer(char* at, std::uint64_t value);

/// Integers are most of a profile, and `std::to_chars` takes twice as long over them.
[[gnu::always_inline]] inline char* format_integer(char* at, std::uint64_t value) {
  if (value >= 1'000'000) {
    return format_large_integer(at, value);
  }
  const std::uint64_t first = value < 1000 ? value : value / 1000;
  at = format_group(at, first, std::size_t{first < 10} + std::size_t{first < 100});
  return value < 1000 ? at : format_group(at, value % 1000);
}
char* format_number(char* at, double value);
char* format_time(char* at, double value);

void emit_integer(Sink& out, std::uint64_t value);
/// The shortest text that reads back as `value`; null for NaN and infinities.
void emit_number(Sink& out, double value);
/// Milliseconds, to the nanosecond: finer digits are only the noise of floating point.
void emit_time(Sink& out, double value);
/// Any bytes; what is not UTF-8 becomes U+FFFD.
void emit_string(Sink& out, std::string_view text);

/// A value that is JSON text already, but may not be UTF-8.
void emit_raw(Sink& out, std::string_view json);

/// What `emit_time` writes.
[[nodiscard]] std::string time_text(double value);

}  // namespace symbolicate::json
