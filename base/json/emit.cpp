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

/// Copies `text` to `at`. False if `is_special`, of sixteen bytes, holds for any of it.
template <typename Test>
bool copy_unless(Test is_special, std::string_view text, char* at) {
  Bytes16 found{};
  const auto copy16 = [&](const char* from, char* to) {
    const Bytes16 bytes = load16(from);
    std::memcpy(to, &bytes, sizeof bytes);
    found |= is_special(bytes);
  };
  if (text.size() < 16) {
    std::array<char, 16> padded{};
    padded.fill(' ');
    std::ranges::copy(text, padded.data());
    copy16(padded.data(), at);
  } else {
    const std::size_t last = text.size() - 16;
    for (std::size_t done = 0; done < last; done += 16) {
      copy16(&text[done], at + done);
    }
    copy16(&text[last], at + last);
  }
  return to_bits(found) == 0;
}

/// Room for a text, its quotes and what `copy_unless` scribbles; null if no chunk has that much.
char* room_for(std::string_view text, Sink& out) {
  const std::size_t size = text.size() + 18;
  return size <= Sink::chunk_size ? out.reserve(size) : nullptr;
}

}  // namespace

char* format_large_integer(char* at, std::uint64_t value) {
  return format_group(format_integer(at, value / 1000), value % 1000);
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
  // Past 2^52 a double has no fraction, so this rounds as `std::llrint` does, without its call.
  const double scaled = std::abs(value) * million;
  const auto nanoseconds =
      static_cast<std::uint64_t>(static_cast<std::int64_t>(scaled + 0x1p52 - 0x1p52));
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
  const auto is_special = [](Bytes16 b) {
    return (b < ' ') | (b == '"') | (b == '\\') | (b == 0x7F);
  };
  if (char* const at = room_for(text, out);
      at != nullptr && copy_unless(is_special, text, at + 1)) {
    at[0] = at[text.size() + 1] = '"';
    out.commit(at + text.size() + 2);
  } else {
    out.write(quote(text));
  }
}

void emit_raw(Sink& out, std::string_view json) {
  if (char* const at = room_for(json, out);
      at != nullptr && copy_unless([](Bytes16 b) { return b < 0; }, json, at)) {
    out.commit(at + json.size());
  } else {
    out.write(valid_utf8(json));
  }
}

std::string time_text(double value) {
  std::array<char, max_number_size> text{};
  return {text.data(), format_time(text.data(), value)};
}

}  // namespace symbolicate::json
