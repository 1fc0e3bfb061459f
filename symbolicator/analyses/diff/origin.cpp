#include "symbolicator/analyses/diff/origin.h"

#include <re2/re2.h>

namespace symbolicate {
namespace {

/// The name without the return type that a template has before it.
std::string_view without_return_type(std::string_view name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size() && (depth > 0 || name[at] != '('); ++at) {
    depth += name[at] == '<' ? 1 : (name[at] == '>' ? -1 : 0);
    if (depth == 0 && name[at] == ' ' && !name.substr(start).starts_with("operator")) {
      start = at + 1;
    }
  }
  return name.substr(start);
}

bool is_system_library(std::string_view name) {
  static const RE2 known(
      R"((?i)^(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+(abi|_shared)?|objc|dispatch|dyld|art)[-.]|)"
      R"(libsystem|ld-|dyld$|linux-vdso|\[?(vdso|kernel|guest\.kernel)|vmlinux|(Core)?Foundation$|)"
      R"((ntdll|ntoskrnl|ntkrnlmp|kernel32|kernelbase|ucrtbase|msvc[rp]\w+|vcruntime\w+|win32u|)"
      R"(user32)\b))");
  return RE2::PartialMatch(name, known);
}

}  // namespace

LibraryNames system_libraries_of(const Profile& profile) {
  static const RE2 directory(
      R"((?i)^((/usr)?/lib(32|64)?/|/System/|/apex/|/vendor/|.:\\Windows\\|\\SystemRoot\\))");
  LibraryNames names;
  for (const Library& library : profile.libraries) {
    if (RE2::PartialMatch(library.id.path, directory)) {
      names.insert({library.id.debug_name, library.id.name});
    }
  }
  names.erase("");
  return names;
}

Origin origin_of(const NameTable::Entry& function, const LibraryNames& system_libraries) {
  static const RE2 engine_script(
      R"(^(self-hosted$|native |(chrome|resource|moz-src|node|extensions|v8):|internal/))");
  static const RE2 standard_name(
      R"(^(<?(std|__gnu_cxx|core|alloc)::|runtime\.|operator (new|delete)|_start$|__libc_))");
  if (function.kind == NameKind::javascript) {
    return function.script.empty() || RE2::PartialMatch(function.script, engine_script)
               ? Origin::system
               : Origin::own_script;
  }
  if (system_libraries.contains(function.library) || is_system_library(function.library) ||
      RE2::PartialMatch(without_return_type(function.name), standard_name)) {
    return Origin::system;
  }
  return function.kind == NameKind::native ? Origin::own_code : Origin::unknown;
}

}  // namespace symbolicate
