#include "base/json/emit.h"

#include <rapidjson/internal/itoa.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/byte_masks.h"
#include "base/json/writer.h"

namespace symbolicate::json {
namespace {

constexpr std::size_t max_number_size = 32;

char* format_number(char* at, double value) {
  if (!std::isfinite(value)) {
    return std::copy_n("null", 4, at);
  }
  if (std::abs(value) < 0x1p53) {
    if (const auto whole = static_cast<std::int64_t>(value); static_cast<double>(whole) == value) {
      return rapidjson::internal::i64toa(whole, at);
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
  at = rapidjson::internal::u32toa(static_cast<std::uint32_t>(nanoseconds / million), at);
  if (nanoseconds % million == 0) {
    return at;
  }
  // The leading 1 keeps the fraction's zeros, and makes room for the point.
  char* end =
      rapidjson::internal::u32toa(static_cast<std::uint32_t>(million + nanoseconds % million), at);
  *at = '.';
  while (end[-1] == '0') {
    --end;
  }
  return end;
}

/// Whether it is all ASCII that needs no escape.
bool is_plain(std::string_view text) {
  for (; text.size() >= 16; text.remove_prefix(16)) {
    if (const Bytes16 b = load16(text.data()); to_bits((b < ' ') | (b == '"') | (b == '\\')) != 0) {
      return false;
    }
  }
  return std::ranges::none_of(
      text, [](char c) { return static_cast<signed char>(c) < ' ' || c == '"' || c == '\\'; });
}

}  // namespace

void emit_integer(Sink& out, std::uint64_t value) {
  out.commit(rapidjson::internal::u64toa(value, out.reserve(max_number_size)));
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

std::string time_text(double value) {
  std::array<char, max_number_size> text{};
  return {text.data(), format_time(text.data(), value)};
}

}  // namespace symbolicate::json
