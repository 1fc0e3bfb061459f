#include "model/names/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>
#include <utility>

#include "base/text.h"

namespace symbolicate {
namespace {

constexpr auto npos = std::string_view::npos;

/// LLVM's demanglers recurse once for each level of a name, so a longer one could end the stack.
constexpr std::size_t max_mangled_size = 16384;

std::optional<std::string> adopt(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> text(allocated, &std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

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
    const std::size_t close = text.starts_with('$') ? text.find('$', 1) : npos;
    if (const auto escaped =
            close == npos ? std::nullopt : rust_escape(text.substr(1, close - 1))) {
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

/// Rust's older scheme looks like a nested C++ name whose last component is a hash.
std::optional<std::string> demangle_legacy_rust(std::string_view name) {
  constexpr std::string_view hash_start = "17h";
  constexpr std::size_t hash_digits = 16;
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

std::optional<std::string> demangle_unix(std::string_view name) {
  // Mach-O puts one more underscore before every name.
  const auto bare = name.substr(name.starts_with("__") ? 1 : 0);
  if (bare.starts_with("_R")) {
    return adopt(llvm::rustDemangle(bare));
  }
  if (auto rust = demangle_legacy_rust(bare)) {
    return rust;
  }
  // Without this test "f" would be demangled too, as the type "float".
  const bool itanium =
      bare.starts_with("_Z") || bare.starts_with("__Z") || bare.starts_with("___Z");
  return itanium ? adopt(llvm::itaniumDemangle(name)) : std::nullopt;
}

std::optional<std::string> demangle_msvc(std::string_view name) {
  constexpr auto as_itanium =
      llvm::MSDemangleFlags(llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention |
                            llvm::MSDF_NoReturnType | llvm::MSDF_NoMemberType);
  return adopt(llvm::microsoftDemangle(name, nullptr, nullptr, as_itanium));
}

}  // namespace

std::string demangle(std::string_view name) {
  if (name.size() > max_mangled_size) {
    return std::string(name);
  }
  if (name.starts_with('?')) {
    return demangle_msvc(name).value_or(std::string(name));
  }
  const std::size_t at = name.find('@', 1);
  if (at == npos || name.find_first_of(" (") != npos) {
    return demangle_unix(name).value_or(std::string(name));
  }
  const auto stem = name.substr(0, at);
  const auto suffix = name.substr(name.rfind('@') + 1);
  if (is_number(suffix)) {
    // Windows's "_stdcall@8", "@fastcall@8" and "vectorcall@@8".
    const bool prefixed = name[at + 1] != '@' && (stem.starts_with('_') || stem.starts_with('@'));
    return demangle_unix(stem).value_or(std::string(stem.substr(prefixed ? 1 : 0)));
  }
  return demangle_unix(stem).value_or(std::string(stem)) + (suffix == "plt" ? "@plt" : "");
}

}  // namespace symbolicate
