#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/byte_masks.h"
#include "base/text.h"

// Takes fields off either end of a line. Sampler reports hold names of any shape between fields of
// fixed shape, so they are read from both ends inwards.
namespace symbolicate {

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
[[nodiscard]] constexpr bool is_hex_digit(char c) {
  return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

/// Removes and returns the run of characters at the start for which `test` holds.
template <typename Test>
std::string_view take_while(std::string_view& text, Test test) {
  std::size_t size = 0;
  while (size < text.size() && test(text[size])) {
    ++size;
  }
  const auto run = text.substr(0, size);
  text.remove_prefix(size);
  return run;
}

/// The same at the end.
template <typename Test>
std::string_view take_last_while(std::string_view& text, Test test) {
  std::size_t start = text.size();
  while (start > 0 && test(text[start - 1])) {
    --start;
  }
  const auto run = text.substr(start);
  text.remove_suffix(run.size());
  return run;
}

inline void skip_blanks(std::string_view& text) {
  // Columns are padded to widths that no branch could predict.
  while (text.size() >= 16) {
    const Bytes16 b = load16(text.data());
    const std::size_t count = lowest_bit(~to_bits((b == ' ') | (b == '\t')));
    text.remove_prefix(count);
    if (count < 16) {
      return;
    }
  }
  take_while(text, [](char c) { return is_blank(c); });
}
inline void skip_last_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
}
inline std::optional<std::uint64_t> take_decimal(std::string_view& text) {
  return parse_decimal(take_while(text, [](char c) { return is_digit(c); }));
}
inline std::optional<std::uint64_t> take_last_decimal(std::string_view& text) {
  return parse_decimal(take_last_while(text, [](char c) { return is_digit(c); }));
}

/// Takes a word, and the blanks before it.
inline std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  return take_while(text, [](char c) { return !is_blank(c); });
}
/// Takes the last word, and the blanks after it.
inline std::string_view take_last_word(std::string_view& text) {
  skip_last_blanks(text);
  return take_last_while(text, [](char c) { return !is_blank(c); });
}

inline bool consume_suffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

/// What follows the first `key`; empty if there is none.
[[nodiscard]] inline std::string_view text_after(std::string_view text, std::string_view key) {
  const auto at = text.find(key);
  return at == std::string_view::npos ? std::string_view{} : text.substr(at + key.size());
}

/// Takes a balanced "(…)" that is a word of its own off the end, and returns what is in it.
inline std::optional<std::string_view> take_last_parentheses(std::string_view& text) {
  if (!text.ends_with(')')) {
    return std::nullopt;
  }
  std::size_t depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += text[at] == ')' ? 1U : 0U;
    if (text[at] == '(' && --depth == 0) {
      if (at > 0 && !is_blank(text[at - 1])) {
        break;
      }
      const auto inside = text.substr(at + 1, text.size() - at - 2);
      text = text.substr(0, at);
      skip_last_blanks(text);
      return inside;
    }
  }
  return std::nullopt;
}

/// A place in the source.
struct SourceLine {
  std::string_view file{};
  std::uint32_t line = 0;
};

/// "FILE", "FILE:LINE" or "FILE:LINE,COLUMN".
[[nodiscard]] inline SourceLine parse_source_line(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) {
    return {text};
  }
  std::string_view number = text.substr(colon + 1);
  const std::uint64_t line = take_decimal(number).value_or(0);
  return {text.substr(0, colon), line <= UINT32_MAX ? static_cast<std::uint32_t>(line) : 0};
}

}  // namespace symbolicate
