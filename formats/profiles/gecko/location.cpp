#include "formats/profiles/gecko/location.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "base/text.h"

namespace symbolicate::gecko {
namespace {

constexpr auto npos = std::string_view::npos;

/// Removes `separator` and the digits after it from the end of `text`.
std::optional<std::uint32_t> take_last_number(std::string_view& text, char separator) {
  std::string_view rest = text;
  const std::string_view digits = take_last_while(rest, [](char c) { return is_digit(c); });
  if (digits.empty() || rest.size() < 2 || rest.back() != separator) {
    return std::nullopt;
  }
  text = rest.substr(0, rest.size() - 1);
  return static_cast<std::uint32_t>(parse_decimal(digits).value_or(0));
}

/// "F (in L)", perhaps followed by " + 12" or " (file:line)".
bool parse_native(std::string_view text, FrameRow& frame, FunctionTable& functions) {
  const std::size_t in = find_last(text, " (in ");
  const std::size_t close = text.find(')', in);
  if (close == npos) {
    return false;
  }
  std::string_view suffix = text.substr(close + 1);
  const bool has_offset = suffix.starts_with(" + ") && parse_decimal(suffix.substr(3));
  const bool has_source =
      suffix.starts_with(" (") && suffix.ends_with(')') && contains(suffix, ":");
  if (!suffix.empty() && !has_offset && !has_source) {
    return false;
  }
  if (has_source) {
    suffix = suffix.substr(2, suffix.size() - 3);
    frame.line = take_last_number(suffix, ':').value_or(0);
    frame.file = functions.names.intern(suffix);
  }
  std::string_view function = text.substr(0, in);
  consume_prefix(function, "non-virtual thunk to ");
  frame.function = frame.address
                       ? functions.add_native(function, frame.address.library())
                       : functions.add_native(function, text.substr(in + 5, close - in - 5));
  return true;
}

/// The last of a chain of scripts that loaded each other: "A -> B".
std::string_view last_script(std::string_view chain) {
  const std::size_t arrow = find_last(chain, " -> ");
  return arrow == npos ? chain : chain.substr(arrow + 4);
}

/// A scheme, one colon and no space, unlike a label such as "Class::method" or "Load URL".
bool is_bare_url(std::string_view text) {
  const std::size_t colon = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
  return colon != npos && colon > 0 && text[colon] == ':' &&
         !text.substr(colon).starts_with("::") && !contains(text, " ");
}

/// "F (URL:line:column)" or "URL:line:column", the column optional, then an optional "[source]".
/// A script's top-level code is "URL[source]".
bool parse_script(std::string_view text, std::span<const SourceIndex> sources, FrameRow& frame,
                  FunctionTable& functions) {
  std::optional<std::uint32_t> source;
  if (text.ends_with(']')) {
    text.remove_suffix(1);
    source = take_last_number(text, '[');
    if (!source) {
      return false;
    }
  }
  const std::size_t open = text.ends_with(')') ? find_last(text, " (") : npos;
  const bool is_named = open != npos;
  std::string_view url =
      last_script(is_named ? text.substr(open + 2, text.size() - open - 3) : text);
  if (const auto last = take_last_number(url, ':')) {
    const auto before_last = take_last_number(url, ':');
    frame.function_line = before_last.value_or(*last);
    frame.function_column = before_last ? *last : 0;
  } else if (is_named || !source || !is_bare_url(url)) {
    return false;
  }
  frame.file = functions.names.intern(url);
  frame.source = source && *source < sources.size() ? sources[*source] : SourceIndex();
  const std::string name = is_named && open > 0 ? std::string(text.substr(0, open))
                                                : fmt::format("(root scope) {}", url);
  frame.function = frame.address ? functions.add_native(name, frame.address.library())
                                 : functions.add_script(name, url);
  return true;
}

std::string_view name_of(const GivenNames& names, std::string_view location) {
  const auto entry = names.empty() ? names.end() : names.find(std::string(location));
  return entry == names.end() ? location : entry->second;
}

}  // namespace

GivenNames read_given_names(json::Value table) {
  GivenNames names;
  for (const auto& [key, name] : table.members()) {
    if (name.is_string()) {
      names.emplace(json::Value({key.data() - 1, key.size() + 2}).text(), name.text());
    }
  }
  return names;
}

Address Locations::locate(std::string_view location, Role role) const {
  const auto place = addresses.locate(location, role);
  return place || names.empty() ? place : addresses.locate(name_of(names, location), role);
}

FrameRow Locations::frame(std::string_view location, Role role, FunctionTable& functions) const {
  FrameRow frame{.address = locate(location, role)};
  const std::string_view name = name_of(names, location);
  const bool is_unnamed = name.starts_with("0x") || name.starts_with("?? ");
  const bool is_parsed = is_unnamed ? static_cast<bool>(frame.address)
                                    : parse_native(name, frame, functions) ||
                                          parse_script(name, sources, frame, functions);
  if (!is_parsed) {
    frame.function = frame.address ? functions.add_native(name, frame.address.library())
                                   : functions.add_label(name);
  }
  return frame;
}

std::string named_location(std::string_view function, std::string_view library) {
  std::string name(library);
  std::ranges::replace(name, '(', '[');
  std::ranges::replace(name, ')', ']');
  return fmt::format("{} (in {})", function, name);
}

}  // namespace symbolicate::gecko
