#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/names/decorations.h"
#include "model/names/demangle.h"

namespace symbolicate {
namespace {

constexpr std::string_view identifier_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";

bool is_count(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789ABCDEF") == text.npos &&
         text.find_first_of("0123456789") != text.npos;
}

/// Removes the marks of a copy or a part of a function from `suffix`, such as ".isra.0.cold". Those
/// of another function stay: ".resume", "._omp_fn.1", ".avx2".
std::string without_clone_marks(std::string_view suffix) {
  constexpr auto alone = std::to_array<std::string_view>(
      {"cold", "warm", "localalias", "lto_priv", "argprom", "argelim", "retelim", "cfi", "eh"});
  constexpr auto numbered =
      std::to_array<std::string_view>({"part", "isra", "constprop", "llvm", "__uniq", "__part",
                                       "specialized", "clone", "lto", "memprof", "org", "content"});
  std::string kept;
  for (consume_prefix(suffix, "."); !suffix.empty();) {
    const std::string_view start = suffix;
    const std::string_view word = take_until(suffix, '.');
    std::size_t size = word.size();
    while (is_count(suffix.substr(0, suffix.find('.')))) {
      size += 1 + take_until(suffix, '.').size();
    }
    if (std::ranges::count(alone, word) == 0 &&
        !(size > word.size() && std::ranges::count(numbered, word) > 0)) {
      kept.append(".").append(start.substr(0, size));
    }
  }
  return kept;
}

/// GNU's "f() [clone .isra.0] [clone .cold]" and LLVM's "f() (.isra.0.cold)".
std::string without_printed_clones(std::string_view name) {
  std::string suffix;
  for (;;) {
    const std::string_view opening = name.ends_with(']') ? " [clone ." : " (.";
    const std::size_t at =
        name.ends_with(']') || name.ends_with(')') ? name.rfind(opening) : name.npos;
    const std::size_t dot = at + opening.size() - 1;
    if (at == name.npos || name.find_first_of(" /:", dot) != name.npos) {
      break;
    }
    suffix.insert(0, name.substr(dot, name.size() - dot - 1));
    name = name.substr(0, at);
  }
  // With link-time optimisation, LLVM numbers the local functions whose names clash.
  std::string kept = without_clone_marks(suffix);
  kept = !kept.empty() && is_count(std::string_view(kept).substr(1)) ? "" : kept;
  return kept.empty() ? std::string(name) : std::string(name) + " (" + kept + ")";
}

/// "f.part.0", and "a::f<int>.cold" as perf prints it. In "pkg/a.cold" the dot is a scope.
std::string without_appended_clones(std::string_view name) {
  const std::size_t tail = name.find_last_not_of(std::string(identifier_characters) + ".") + 1;
  const std::size_t dot = name.find('.', tail);
  if (dot == name.npos || dot == 0 ||
      (tail > 0 && (!contains(":>)}~", name.substr(tail - 1, 1)) ||
                    (name[tail - 1] == ')' && contains(name, ".("))))) {
    return std::string(name);
  }
  // Only the compiler's own marks may come before ".cold": "Line.cold" is a method.
  const std::string_view suffix = name.substr(dot);
  const std::string kept = without_clone_marks(suffix);
  const bool is_path =
      !kept.empty() && suffix.find_first_of("0123456789", kept.size()) == name.npos;
  return is_path || !suffix.starts_with(kept) || name.ends_with('.')
             ? std::string(name)
             : std::string(name.substr(0, dot)) + kept;
}

/// "memcpy@GLIBC_2.2.5" and "memcpy@@GLIBC_2.14"; not Java's "Line@1F3A".
std::string_view without_version(std::string_view name) {
  const std::size_t at = name.find('@', 1);
  if (at == name.npos) {
    return name;
  }
  std::string_view version = name.substr(at + 1);
  const bool is_default = consume_prefix(version, "@");
  const bool is_version =
      !version.empty() && version.front() >= 'A' && version.front() <= 'Z' &&
      version.find_first_not_of(std::string(identifier_characters) + ".-") == version.npos &&
      (is_default || contains(version, "_") || version == "Base");
  return is_version ? name.substr(0, at) : name;
}

std::string without_abi_tags(std::string name) {
  for (std::size_t at = 0, end = 0;
       (at = name.find("[abi:", at)) != name.npos && (end = name.find(']', at)) != name.npos;) {
    name.erase(at, end + 1 - at);
  }
  return name;
}

/// The kernel calls a BPF program "bpf_prog_HASH_name".
std::string without_bpf_hash(std::string name) {
  constexpr std::string_view prefix = "bpf_prog_";
  constexpr std::size_t size = 16;
  if (name.starts_with(prefix) && name.size() > prefix.size() + size + 1 &&
      name[prefix.size() + size] == '_' && parse_hex(name.substr(prefix.size(), size))) {
    name.erase(prefix.size(), size + 1);
  }
  return name;
}

}  // namespace

std::string without_native_decorations(std::string_view name, bool dots_are_scopes) {
  if (name.size() > 4 && name.ends_with("@plt")) {
    return without_native_decorations(name.substr(0, name.size() - 4), dots_are_scopes) + "@plt";
  }
  name = without_version(name);
  // Go's linker marks the functions that take their arguments on the stack.
  name.remove_suffix(name.size() > 5 && name.ends_with(".abi0") ? 5 : 0);
  const bool may_be_mangled =
      name.starts_with('?') || name.starts_with('_') || name.starts_with('@');
  std::string text = may_be_mangled ? demangle(name) : std::string(name);
  text = without_printed_clones(text);
  if (!dots_are_scopes && contains(text, ".")) {
    text = without_appended_clones(text);
  }
  return without_bpf_hash(without_abi_tags(finish_rust_name(text)));
}

}  // namespace symbolicate
