#include "model/names/demangle.h"

#include <algorithm>

#include "model/names/schemes.h"

namespace symbolicate {
namespace {

/// LLVM's demanglers recurse once for each level of a name, so a longer one could end the stack.
constexpr std::size_t max_mangled_size = 16384;

/// Heavy use of templates makes a name a hundred times as long.
std::size_t max_size_of(std::string_view mangled) {
  return std::min(mangled.size() << 10, std::size_t{1} << 20);
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

std::optional<std::string> demangle_unix(std::string_view name) {
  // Mach-O puts one more underscore before every name.
  const auto bare = name.substr(name.starts_with("__") ? 1 : 0);
  if (bare.starts_with("_R")) {
    return mangling::demangle_rust(bare, max_size_of(name));
  }
  if (auto rust = mangling::demangle_legacy_rust(bare)) {
    return rust;
  }
  // Without this test "f" would be demangled too, as the type "float".
  const bool itanium =
      bare.starts_with("_Z") || bare.starts_with("__Z") || bare.starts_with("___Z");
  return itanium ? mangling::demangle_itanium(name, max_size_of(name)) : std::nullopt;
}

}  // namespace

std::string demangle(std::string_view name) {
  if (name.size() > max_mangled_size) {
    return std::string(name);
  }
  if (name.starts_with('?')) {
    return mangling::demangle_msvc(name, max_size_of(name)).value_or(std::string(name));
  }
  const std::size_t at = name.find('@', 1);
  if (at == name.npos || name.find_first_of(" (") != name.npos) {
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
