#include "formats/profiles/gecko/library_map.h"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "base/text.h"
#include "model/identity.h"
#include "model/library_list.h"
#include "symbolicate/error.h"

namespace symbolicate::gecko {
namespace {

using Mapping = LibraryMap::Mapping;

struct Entry {
  Mapping mapping;
  ModuleId id;
};

/// `unplaced` gets the names of the libraries that do not say where they lie.
std::vector<Entry> read_entries(json::Value libs, std::set<std::string>& unplaced) {
  if (libs.is_string()) {
    const json::Document inner{Buffer(libs.text())};
    return inner.root().is_array() ? read_entries(inner.root(), unplaced) : std::vector<Entry>{};
  }
  std::vector<Entry> entries;
  for (const json::Value lib : libs.elements()) {
    // A bound that JavaScript could not hold, such as the kernel's, is written as -1.
    const auto start = lib["start"].unsigned_integer();
    const auto end = lib["end"].unsigned_integer();
    if (start && end && *start < *end) {
      entries.push_back(
          {{*start, *end, lib["offset"].unsigned_integer().value_or(0)}, read_module_id(lib)});
    } else if (!(start && end && *start == *end) && lib["start"].raw() != "-1" && !lib.is_cut()) {
      unplaced.insert(read_module_id(lib).name);
    }
  }
  return entries;
}

/// Child processes list the executable without a name.
void name_the_nameless(std::vector<std::vector<Entry>>& processes) {
  std::unordered_map<std::string, const ModuleId*> named;
  for (const auto& entries : processes) {
    for (const Entry& entry : entries) {
      if (!entry.id.debug_name.empty() && !entry.id.debug_id.empty()) {
        named.emplace(entry.id.debug_id, &entry.id);
      }
    }
  }
  for (auto& entries : processes) {
    for (Entry& entry : entries) {
      if (entry.id.debug_name.empty() && named.contains(entry.id.debug_id)) {
        entry.id = *named[entry.id.debug_id];
      }
    }
  }
}

const Mapping* mapping_at(const std::vector<Mapping>& mappings, std::uint64_t address) {
  const auto after = std::ranges::upper_bound(mappings, address, {}, &Mapping::start);
  return after != mappings.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

Address place_in(const Mapping& mapping, std::uint64_t from_start, Role role) {
  const std::uint64_t relative =
      (from_start + mapping.offset) & ~std::uint64_t{mapping.is_thumb ? 1U : 0U};
  return Address::relative(mapping.library, role == Role::caller ? nudge(relative) : relative);
}

}  // namespace

Address LibraryMap::locate(std::string_view location, Role role) const {
  if (!location.starts_with("0x")) {
    return {};
  }
  auto address = parse_hex(take_until(location, ' '));
  if (!address) {
    return {};
  }
  const Mapping* mapping = nullptr;
  if (consume_prefix(location, "(in ") && location.ends_with(')')) {
    location.remove_suffix(1);
    const auto is_named = [&](const Mapping& m) { return m.debug_name == location; };
    if (std::ranges::count_if(mappings, is_named) == 1) {
      return place_in(*std::ranges::find_if(mappings, is_named), *address, role);
    }
  } else if (location.empty()) {
    mapping = mapping_at(mappings, *address);
    if (mapping == nullptr && ~*address >> 31 == 0) {  // Some 32-bit builds extended the sign.
      mapping = mapping_at(mappings, *address &= 0xFFFFFFFF);
    }
  }
  return mapping != nullptr ? place_in(*mapping, *address - mapping->start, role) : Address();
}

ModuleId read_module_id(json::Value entry) {
  ModuleId id;
  std::string signature;
  std::uint64_t age = 0;
  for (const auto& [key, value] : entry.members()) {
    std::string* const field = key == "debugName" || key == "pdbName" ? &id.debug_name
                               : key == "breakpadId"                  ? &id.debug_id
                               : key == "name"                        ? &id.name
                               : key == "codeId"                      ? &id.code_id
                               : key == "path"                        ? &id.path
                               : key == "debugPath"                   ? &id.debug_path
                               : key == "arch"                        ? &id.arch
                               : key == "pdbSignature"                ? &signature
                                                                      : nullptr;
    if (field != nullptr) {
      *field = value.text();
    } else if (key == "pdbAge") {
      age = parse_decimal(value.text()).value_or(0);
    }
  }
  if (id.debug_id.empty() && !normal_debug_id(signature).empty()) {
    id.debug_id = fmt::format("{}{:X}", signature, age);
  }
  if (id.path.empty() && base_name(id.name) != id.name) {  // Before version 4, `name` is a path.
    id.path = id.name;
  }
  id.name = std::string(base_name(id.name));
  id.debug_name = std::string(base_name(id.debug_name));
  return normal_module_id(std::move(id));
}

std::vector<LibraryMap> read_library_maps(std::span<const json::Value> libs, std::string_view abi,
                                          Profile& profile) {
  std::vector<std::vector<Entry>> processes(libs.size());
  std::set<std::string> unplaced;
  for (std::size_t i = 0; i < libs.size(); ++i) {
    try {
      processes[i] = read_entries(libs[i], unplaced);
    } catch (const Error& error) {  // Old versions built this string without escaping.
      profile.warnings.push_back(
          {"bad-libs", fmt::format("the list of libraries cannot be read ({}), so the addresses of "
                                   "its process stay as they are",
                                   error.what())});
    }
  }
  if (!unplaced.empty()) {
    profile.warnings.push_back(
        {"bad-libs", fmt::format("the list of libraries has no range for {}, so the addresses in "
                                 "there stay as they are",
                                 fmt::join(unplaced, ", "))});
  }
  name_the_nameless(processes);

  const std::string_view processor = take_until(abi, '-');
  LibraryList libraries(profile.libraries);
  std::vector<LibraryMap> maps;
  for (auto& entries : processes) {
    auto& mappings = maps.emplace_back().mappings;
    for (auto& [mapping, id] : entries) {
      const std::string_view arch = id.arch.empty() ? processor : id.arch;
      mapping.is_thumb = arch.starts_with("arm") && !arch.starts_with("arm64");
      if (id.arch.empty() && id.debug_id.empty()) {  // All there is to choose a file by.
        id.arch = processor == "aarch64" ? "arm64" : processor;
      }
      mapping.debug_name = id.debug_name;
      mapping.library = libraries.add({std::move(id)});
      mappings.push_back(std::move(mapping));
    }
    std::ranges::stable_sort(mappings, {}, &Mapping::start);
  }
  return maps;
}

}  // namespace symbolicate::gecko
