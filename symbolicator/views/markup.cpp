#include "symbolicator/views/markup.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "base/text.h"

namespace symbolicate {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

std::string replace_all(std::string_view text, std::span<const Replacement> replacements) {
  std::string first_bytes;
  for (const Replacement& replacement : replacements) {
    first_bytes += replacement.first.front();
  }
  std::string result;
  while (!text.empty()) {
    const auto match = std::ranges::find_if(
        replacements, [&](const Replacement& it) { return text.starts_with(it.first); });
    const bool found = match != replacements.end();
    const auto taken = found ? match->first : text.substr(0, text.find_first_of(first_bytes, 1));
    result += found ? match->second : taken;
    text.remove_prefix(taken.size());
  }
  return result;
}

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

/// The columns of the character that `byte` starts. From U+3000 on, nearly all are wide.
std::size_t columns_from(char byte) {
  return !starts_character(byte) ? 0 : (static_cast<unsigned char>(byte) >= 0xE3 ? 2 : 1);
}

}  // namespace

// U+FFFE and U+FFFF are good UTF-8, but XML forbids them.
std::string escape_markup(std::string_view text) {
  static constexpr Replacement entities[] = {{"&", "&amp;"},       {"<", "&lt;"},
                                             {">", "&gt;"},        {"\"", "&quot;"},
                                             {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}};
  return replace_all(printable(text), entities);
}

std::string json_element(std::string_view css_class, std::string_view json) {
  static constexpr Replacement escapes[] = {{"&", "\\u0026"},
                                            {"<", "\\u003c"},
                                            {">", "\\u003e"},
                                            {"\uFFFE", "\uFFFD"},
                                            {"\uFFFF", "\uFFFD"}};
  return fmt::format("<script type=\"application/json\" class=\"{}\">{}</script>\n", css_class,
                     replace_all(json, escapes));
}

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(std::ranges::count_if(utf8, starts_character));
}

std::string shorten(std::string_view text, std::size_t most) {
  std::string whole = printable(text);
  if (count_characters(whole) <= most) {
    return whole;
  }
  std::size_t characters = 0;
  const auto end = std::ranges::find_if(
      whole, [&](char byte) { return starts_character(byte) && ++characters >= most; });
  return most == 0 ? "" : std::string(whole.begin(), end) + "…";
}

std::size_t count_columns(std::string_view utf8) {
  return std::transform_reduce(utf8.begin(), utf8.end(), std::size_t{0}, std::plus(), columns_from);
}

std::string fit_columns(std::string_view text, std::size_t most) {
  std::string whole = printable(text);
  if (count_columns(whole) <= most) {
    return whole;
  }
  std::size_t columns = 0;
  const auto end = std::ranges::find_if(
      whole, [&](char byte) { return (columns += columns_from(byte)) >= most; });
  return std::string(whole.begin(), end) + "…";
}

std::string brief_name(std::string_view name) {
  std::string scope;
  std::string own;
  bool has_parameters = false;
  for (int depth = 0; !name.empty() && depth >= 0;) {
    if (depth == 0 && consume_prefix(name, "::")) {
      scope = own.empty() ? scope : own;
      own.clear();
      has_parameters = false;
    } else if (depth == 0 && own.empty() && name.starts_with("operator")) {
      own = name.substr(0, name.find('(', std::string_view("operator(").size()));
      name.remove_prefix(own.size());
    } else {
      const char c = name.front();
      name.remove_prefix(1);
      if (c == '(' || c == '<' || c == '[') {
        has_parameters |= depth++ == 0 && c == '(';
      } else if (c == ')' || c == '>' || c == ']') {
        --depth;
      } else if (depth == 0 && !has_parameters && c == ' ') {
        scope = own = "";  // That was a return type, or the start of a label.
      } else if (depth == 0 && !has_parameters) {
        own += c;
      }
    }
  }
  return scope.empty() || own.empty() || !name.empty() ? "" : scope + "::" + own;
}

std::string format_amount(double value) {
  const double size = std::abs(value);
  const int decimals = size >= 100 || size == std::floor(size) ? 0 : (size >= 1 ? 1 : 2);
  std::string text = fmt::format("{:.{}f}", size, decimals);
  for (auto digits = std::min(text.find('.'), text.size()); digits > 3; digits -= 3) {
    text.insert(digits - 3, ",");
  }
  return value < 0 ? "-" + text : text;
}

std::string format_share(double part, double whole) {
  return fmt::format("{:.1f}%", whole == 0 ? 0 : 100 * part / whole);
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_amount(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

}  // namespace symbolicate
