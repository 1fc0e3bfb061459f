#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "model/names/demangle.h"
#include "model/names/schemes.h"

namespace symbolicate::mangling {
namespace {

constexpr std::size_t hash_digits = 16;

/// The character for the text between two dollars: "LT" or "u20".
std::optional<char> rust_escape(std::string_view code) {
  constexpr auto named = std::to_array<std::pair<std::string_view, char>>({{"SP", '@'},
                                                                           {"BP", '*'},
                                                                           {"RF", '&'},
                                                                           {"LT", '<'},
                                                                           {"GT", '>'},
                                                                           {"LP", '('},
                                                                           {"RP", ')'},
                                                                           {"C", ','}});
  for (const auto& [name, character] : named) {
    if (code == name) {
      return character;
    }
  }
  const auto value = consume_prefix(code, "u") ? parse_hex(code).value_or(0) : 0;
  return value >= ' ' && value <= '~' ? std::optional(static_cast<char>(value)) : std::nullopt;
}

void append_rust_component(std::string& out, std::string_view text) {
  text.remove_prefix(text.starts_with("_$") ? 1 : 0);
  while (!text.empty()) {
    const std::size_t close = text.starts_with('$') ? text.find('$', 1) : text.npos;
    if (const auto escaped =
            close == text.npos ? std::nullopt : rust_escape(text.substr(1, close - 1))) {
      out += *escaped;
      text.remove_prefix(close + 1);
    } else if (consume_prefix(text, "..")) {
      out += "::";
    } else {
      out += text.front();
      text.remove_prefix(1);
    }
  }
}

/// Without the "[1a2b3c4d5e6f7a8b]" that some tools print after each crate of a v0 name.
std::string without_crate_hashes(std::string_view name) {
  constexpr std::size_t min_digits = 12;
  std::string out;
  for (std::size_t close = 0; (close = name.find("]::")) != name.npos;) {
    const std::size_t open = name.rfind('[', close);
    const bool is_hash = open != name.npos && open > 0 && close - open > min_digits &&
                         parse_hex(name.substr(open + 1, close - open - 1));
    out += name.substr(0, is_hash ? open : close + 1);
    name.remove_prefix(close + 1);
  }
  return out.append(name);
}

}  // namespace

std::optional<std::string> demangle_legacy_rust(std::string_view name) {
  constexpr std::string_view hash_start = "17h";
  if (!consume_prefix(name, "_ZN") || !contains(name, hash_start)) {
    return std::nullopt;
  }
  std::string out;
  for (;;) {
    if (auto hash = name; !out.empty() && consume_prefix(hash, hash_start) &&
                          hash.size() > hash_digits && parse_hex(hash.substr(0, hash_digits))) {
      const auto rest = hash.substr(hash_digits);
      if (rest == "E" || rest.starts_with("E.")) {
        return out;
      }
    }
    std::size_t size = 0;
    const char* const text = std::from_chars(name.data(), name.data() + name.size(), size).ptr;
    name.remove_prefix(static_cast<std::size_t>(text - name.data()));
    if (size == 0 || size > name.size()) {
      return std::nullopt;
    }
    out += out.empty() ? "" : "::";
    append_rust_component(out, name.substr(0, size));
    name.remove_prefix(size);
  }
}

}  // namespace symbolicate::mangling

std::string symbolicate::finish_rust_name(std::string_view name) {
  using namespace mangling;
  const std::size_t hash = name.size() - std::min(name.size(), hash_digits + 3);
  const bool has_hash = hash > 0 && name.substr(hash).starts_with("::h") &&
                        parse_hex(name.substr(hash + 3)).has_value();
  name = name.substr(0, has_hash ? hash : name.size());
  if (!(has_hash && contains(name, "$")) && !contains(name, "$LT$") && !contains(name, "$u7b$")) {
    return without_crate_hashes(name);
  }
  std::string out;
  for (std::size_t end = 0; (end = name.find("::")) != name.npos; name.remove_prefix(end + 2)) {
    append_rust_component(out, name.substr(0, end));
    out += "::";
  }
  append_rust_component(out, name);
  return out;
}
