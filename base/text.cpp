#include "base/text.h"

#include <fmt/core.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/scan.h"

namespace symbolicate {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

// Not <cctype>, which follows the host program's locale.
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

template <typename Number, int... base>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

constexpr auto is_printable_ascii = [](char c) { return c >= ' ' && c <= '~'; };

bool is_printable(char32_t c) {
  const bool is_control = c < 0x20 || (c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029;
  // Unicode's Bidi_Control, by which the rest of a line can be made to read as something else.
  const bool sets_direction = c == 0x061C || c == 0x200E || c == 0x200F ||
                              (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return !is_control && !sets_direction && c != 0xFFFE && c != 0xFFFF;
}

/// Replaces what is not UTF-8 and, if there is a `replacement`, what is not printable.
std::string replace_characters(std::string_view text, std::string (*replacement)(char32_t)) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    if (const auto plain = take_while(text, is_printable_ascii); !plain.empty()) {
      result += plain;
      continue;
    }
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned character = 0;
    const bool valid = rapidjson::UTF8<>::Decode(stream, &character);
    const std::size_t length = valid ? stream.Tell() : 1;
    if (valid && replacement != nullptr && !is_printable(character)) {
      result += replacement(character);
    } else {
      result += valid ? text.substr(0, length) : replacement_character;
    }
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upper);
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

bool ends_with_ignoring_case(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() &&
         equals_ignoring_case(text.substr(text.size() - suffix.size()), suffix);
}

std::size_t find_last(std::string_view text, std::string_view part) {
  std::size_t last = text.find(part);
  for (std::size_t at = last; at != std::string_view::npos; at = text.find(part, at + 1)) {
    last = at;
  }
  return last;
}

[[gnu::flatten]] std::optional<std::uint64_t> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
  }
  return parse_whole<std::uint64_t, 16>(text);
}

[[gnu::flatten]] std::optional<std::uint64_t> parse_decimal(std::string_view text) {
  return parse_whole<std::uint64_t, 10>(text);
}

std::optional<double> parse_real(std::string_view text) {
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::string to_hex(std::uint64_t value) { return fmt::format("{:#x}", value); }

std::string_view base_name(std::string_view path) {
  path.remove_prefix(path.find_last_of("/\\") + 1);
  consume_prefix(path, "!");
  return path;
}

std::string valid_utf8(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) {
    bits |= static_cast<unsigned char>(c);
  }
  return bits < 0x80 ? std::string(text) : replace_characters(text, nullptr);
}

std::string printable(std::string_view text) {
  return replace_unprintable(text, [](char32_t) { return std::string(replacement_character); });
}

std::string replace_unprintable(std::string_view text, std::string (*replacement)(char32_t)) {
  const bool is_plain = std::ranges::all_of(text, is_printable_ascii);
  return is_plain ? std::string(text) : replace_characters(text, replacement);
}

std::string percent_encode(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (lower(c) != upper(c) || (c >= '0' && c <= '9') || contains("-._~", {&c, 1})) {
      result += c;
    } else {
      result += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return result;
}

}  // namespace symbolicate
