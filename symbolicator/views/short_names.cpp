#include "symbolicator/views/short_names.h"

#include <algorithm>

#include "base/text.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

/// How much of `rest` is no bracket, though it looks like one, as in `operator<<` and `->`.
std::size_t false_brackets(std::string_view rest) {
  if (rest.starts_with("operator")) {
    const std::size_t word = std::string_view("operator").size();
    return rest.substr(word).starts_with("()")
               ? word + 2
               : std::min(rest.find_first_not_of("<>=-", word), rest.size());
  }
  return rest.starts_with("->") ? 2 : 0;
}

/// With "…" for what is within the outermost brackets; unchanged if they do not pair.
std::string without_contents(const std::string& name, char open, char close) {
  std::string result;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < name.size();) {
    const std::string_view rest = std::string_view(name).substr(at);
    const std::string_view token = rest.substr(0, std::max<std::size_t>(1, false_brackets(rest)));
    at += token.size();
    if (token == std::string_view(&close, 1) && depth > 0 && --depth == 0) {
      result += name[at - 2] == open ? "" : "…";
    }
    result += depth == 0 ? token : "";
    depth += token == std::string_view(&open, 1) ? 1U : 0U;
  }
  return depth == 0 ? result : name;
}

/// Of a name whose template arguments are gone, so that a space can only follow a type.
std::string without_result_type(const std::string& name) {
  const std::size_t end = std::min(name.find('('), name.find("operator"));
  const std::size_t space = end == std::string::npos ? end : name.rfind(' ', end);
  const bool is_template = space != std::string::npos && name.find("<…>", space) < end;
  return is_template ? name.substr(space + 1) : name;
}

/// The position at which the last `count` characters begin.
std::size_t start_of_last(std::string_view text, std::size_t count) {
  std::size_t at = text.size();
  while (at > 0 && count > 0) {
    count -= count_characters(text.substr(--at, 1));
  }
  return at;
}

}  // namespace

std::string short_name(std::string_view name, std::size_t most) {
  std::string text = printable(name);
  // A label such as "(root scope) URL" has no parameters.
  if (count_characters(text) > most && !contains(text, "://")) {
    text = without_result_type(without_contents(text, '<', '>'));
    text = count_characters(text) > most ? without_contents(text, '(', ')') : text;
  }
  if (count_characters(text) <= most || most < 2) {
    return shorten(text, most);
  }
  const std::size_t scope = text.rfind("::");
  const std::size_t method = scope == std::string::npos ? 0 : count_characters(text.substr(scope));
  if (method >= most) {
    return "…" + shorten(text.substr(scope + 2), most - 1);
  }
  const std::size_t tail = std::max(method, most / 2);
  return shorten(text, most - tail) + text.substr(start_of_last(text, tail));
}

}  // namespace symbolicate
