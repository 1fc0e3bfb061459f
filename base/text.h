#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace symbolicate {

/// Without ASCII white space at either end.
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] bool equals_ignoring_case(std::string_view a, std::string_view b);
[[nodiscard]] bool ends_with_ignoring_case(std::string_view text, std::string_view suffix);

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// `text.rfind(part)`, which in the standard library calls a function at every byte.
[[nodiscard]] std::size_t find_last(std::string_view text, std::string_view part);

/// Removes `prefix` from `text` and returns true, if it is there.
inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

/// Removes and returns the text before the first `separator`, which is dropped; or all of it.
inline std::string_view take_until(std::string_view& text, char separator) {
  const auto field = text.substr(0, text.find(separator));
  text.remove_prefix(field.size() + (field.size() < text.size() ? 1 : 0));
  return field;
}

/// The whole of `text` as a number, or nothing. Hex may begin with "0x".
[[nodiscard]] std::optional<std::uint64_t> parse_hex(std::string_view text);
[[nodiscard]] std::optional<std::uint64_t> parse_decimal(std::string_view text);
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

/// "0x1a2b".
[[nodiscard]] std::string to_hex(std::uint64_t value);

/// The last component of a path of any system, or of an Android "base.apk!/lib.so".
[[nodiscard]] std::string_view base_name(std::string_view path);

/// With U+FFFD in place of each byte that is not UTF-8.
[[nodiscard]] std::string valid_utf8(std::string_view text);
/// `valid_utf8`, with U+FFFD in place of control and direction characters too: safe in a terminal,
/// and in XML.
[[nodiscard]] std::string printable(std::string_view text);
/// The same, with another replacement for those characters.
[[nodiscard]] std::string replace_unprintable(std::string_view text,
                                              std::string (*replacement)(char32_t));
/// Every byte but letters, digits and "-._~" as %XX: one component of a URL.
[[nodiscard]] std::string percent_encode(std::string_view text);

}  // namespace symbolicate
