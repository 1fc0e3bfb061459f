#include "fetch/local/candidate.h"

#include <algorithm>

#include "base/text.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

constexpr std::size_t shortest_debug_id = 32;
constexpr std::size_t sha1_digits = 40;

bool is_hex(std::string_view text) {
  return std::ranges::all_of(text, [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
  });
}

/// Removes the first of `suffixes` that `text` ends in, if any.
bool drop_suffix(std::string& text, std::initializer_list<std::string_view> suffixes) {
  const auto* found =
      std::ranges::find_if(suffixes, [&](auto suffix) { return text.ends_with(suffix); });
  if (found != suffixes.end()) {
    text.resize(text.size() - found->size());
  }
  return found != suffixes.end();
}

std::string unpacked_name(std::string_view path) {
  std::string name = to_lower(base_name(path));
  drop_suffix(name, {".gz", ".xz"});
  if (drop_suffix(name, {".pd_"})) {
    name += ".pdb";
  } else if (drop_suffix(name, {".dl_"})) {
    name += ".dll";
  } else if (drop_suffix(name, {".ex_"})) {
    name += ".exe";
  }
  return name;
}

/// The name of the module that a file is called after, in lower case.
std::string name_key(std::string_view path) {
  std::string name = unpacked_name(path);
  drop_suffix(name, {".sym", ".nmsym", ".debug", ".dbg"});
  // simpleperf's cache puts the build id in front.
  if (name.size() > sha1_digits && name[sha1_digits] == '-' &&
      is_hex(std::string_view(name).substr(0, sha1_digits))) {
    name.erase(0, sha1_digits + 1);
  }
  return name;
}

/// The debug id that "ab/cdef….debug" stands for; else empty.
std::string id_in_build_id_tree(std::string_view folder, std::string_view name) {
  const auto rest = name.substr(0, name.find('.'));
  return folder.size() == 2 && rest.size() >= 14 && is_hex(folder) && is_hex(rest)
             ? debug_id_of_build_id(std::string(folder).append(rest))
             : std::string();
}

}  // namespace

Candidate::Candidate(FileRef its_file, bool is_in_apk)
    : file(std::move(its_file)), in_apk(is_in_apk) {
  const auto parts = path_parts(file.name);
  // "xul.pdb/ID/xul.sym", "xul.dll/CODE_ID/xul.dl_", "XUL/ID/XUL.dSYM/…".
  for (std::size_t i = 1; i + 1 < parts.size(); ++i) {
    const auto stem = parts[i - 1].substr(0, parts[i - 1].rfind('.'));
    if (is_id_folder(parts[i]) && equals_ignoring_case(parts[i + 1].substr(0, stem.size()), stem)) {
      store_folder_ = parts[i - 1];
      filed_under =
          parts[i].size() < shortest_debug_id ? to_upper(parts[i]) : normal_debug_id(parts[i]);
      return;
    }
  }
  if (parts.size() >= 2) {
    filed_under = id_in_build_id_tree(parts[parts.size() - 2], parts.back());
  }
}

const std::vector<ModuleId>& Candidate::modules(const SymbolContext& context) const {
  return modules_.get([&] { return identify_symbol_file(file, context); });
}

std::vector<std::string> Candidate::keys() const {
  std::vector<std::string> keys = {name_key(file.name)};
  if (!store_folder_.empty() && !equals_ignoring_case(store_folder_, keys[0])) {
    keys.push_back(to_lower(store_folder_));
  }
  if (!filed_under.empty()) {
    keys.push_back(filed_under);
  }
  return keys;
}

int Candidate::rank() const {
  std::string name = unpacked_name(file.name);
  if (drop_suffix(name, {".sym"})) {
    return 0;
  }
  return drop_suffix(name, {".debug", ".dbg", ".pdb"}) || contains(file.name, ".dSYM/") ? 1 : 2;
}

std::vector<std::string> keys_of(const ModuleId& module) {
  std::vector<std::string> keys = {module.debug_id};
  for (const auto* name : {&module.debug_name, &module.name}) {
    std::string stem = keys.emplace_back(to_lower(base_name(*name)));
    if (drop_suffix(stem, {".pdb", ".dll", ".exe", ".sys"})) {
      keys.insert(keys.end(), {stem, stem + ".pdb"});
    } else if (drop_suffix(stem, {".debug", ".dbg"})) {
      keys.push_back(stem);
    }
  }
  if (module.name == "[kernel.kallsyms]") {
    keys.emplace_back("vmlinux");
  }
  std::erase(keys, "");
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

bool is_id_folder(std::string_view name) {
  // Of 40 digits it is more likely a commit. The shorter kind is a PE file's time stamp and size.
  const bool fits = (name.size() >= shortest_debug_id && name.size() < sha1_digits) ||
                    (name.size() >= 12 && name.size() <= 16 && name.ends_with("000"));
  return fits && is_hex(name);
}

std::vector<std::string_view> path_parts(std::string_view path) {
  std::vector<std::string_view> parts;
  while (!path.empty()) {
    const std::string_view part(
        path.begin(), std::ranges::find_if(path, [](char c) { return c == '/' || c == '\\'; }));
    if (!part.empty()) {
      parts.push_back(part);
    }
    path.remove_prefix(std::min(path.size(), part.size() + 1));
  }
  return parts;
}

}  // namespace symbolicate
