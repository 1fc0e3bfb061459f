#include "fetch/local/android.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

constexpr std::string_view by_architecture = "the profile";

/// The ABI of a folder's name, a split's, or an architecture's; else empty.
std::string_view abi_called(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> abis[] = {
      {"armeabi", "armeabi"},
      {"armv5", "armeabi"},
      {"armv6", "armeabi"},
      {"armeabi-v7a", "armeabi-v7a"},
      {"armeabi_v7a", "armeabi-v7a"},
      {"armv7", "armeabi-v7a"},
      {"arm", "arm"},
      {"arm-eabi", "arm"},
      {"arm64-v8a", "arm64-v8a"},
      {"arm64_v8a", "arm64-v8a"},
      {"arm64", "arm64-v8a"},
      {"aarch64", "arm64-v8a"},
      {"x86", "x86"},
      {"i386", "x86"},
      {"i686", "x86"},
      {"x86_64", "x86_64"},
      {"mips", "mips"},
      {"mips64", "mips64"},
      {"riscv64", "riscv64"}};
  name = name.substr(0, name.rfind("-gcc3"));  // Gecko's `meta.abi`.
  const auto* found = std::ranges::find_if(
      abis, [&](const auto& entry) { return equals_ignoring_case(entry.first, name); });
  return found == std::end(abis) ? "" : found->second;
}

/// Whether `closer` says all that `abi` does, and perhaps more.
bool refines(std::string_view closer, std::string_view abi) {
  return abi.empty() || abi == closer || (abi == "arm" && closer.starts_with("armeabi"));
}

bool are_compatible(std::string_view a, std::string_view b) {
  return refines(a, b) || refines(b, a);
}

bool is_from_apk(std::string_view path) {
  return contains(path, "!/") || path.starts_with("/dev/ashmem/") || path.starts_with("/data/");
}

bool is_from_device(std::string_view path) {
  const auto parts = path_parts(path);
  return parts.size() > 2 && !contains(path, "!/") && parts[1] != "app" && parts[1] != "priv-app" &&
         (parts[0] == "system" || parts[0] == "vendor" || parts[0] == "apex" ||
          parts[0] == "product" || parts[0] == "system_ext");
}

/// The ABI in the paths of the app's other libraries, if they agree.
std::string_view abi_of_neighbours(std::span<const ModuleId> neighbours) {
  std::string_view agreed;
  for (const ModuleId& module : neighbours) {
    const auto abi = is_from_apk(module.path) ? abi_in_path(module.path) : "";
    if (!are_compatible(abi, agreed)) {
      return "";
    }
    agreed = refines(abi, agreed) ? abi : agreed;
  }
  return agreed;
}

/// Whether the file lies where the module did: "assets/x86/a.so" for "base.apk!/assets/x86/a.so".
bool has_place_of(const Candidate& candidate, std::string_view module_path) {
  const std::string& name = candidate.file.name;
  if (candidate.in_apk && contains(module_path, "!/")) {
    return module_path.ends_with("!/" + name);
  }
  return contains(name, "/") && module_path.ends_with('/' + name);
}

/// Keeps those that pass, unless none does.
template <typename Test>
bool prefer(Candidates& candidates, const Test& passes) {
  const auto fails = [&](const auto& candidate) { return !passes(*candidate); };
  if (std::ranges::all_of(candidates, fails)) {
    return false;
  }
  std::erase_if(candidates, fails);
  return true;
}

bool runs_as(const Candidate& candidate, const ExpectedAbi& expected,
             const SymbolContext& context) {
  if (const auto abi = abi_in_path(candidate.file.name); !abi.empty() || expected.abi.empty()) {
    return expected.admits(abi);
  }
  const auto& modules = candidate.modules(context);
  return modules.empty() || std::ranges::any_of(modules, [&](const ModuleId& module) {
           return expected.admits(abi_called(module.arch));
         });
}

/// Another library of the device by the same name. Collected into one folder, only one survives.
const ModuleId* namesake(const Wanted& wanted) {
  if (!is_from_device(wanted.module.path)) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(wanted.neighbours, [&](const ModuleId& other) {
    return other.path != wanted.module.path && is_from_device(other.path) &&
           base_name(other.path) == base_name(wanted.module.path);
  });
  return found == wanted.neighbours.end() ? nullptr : &*found;
}

}  // namespace

std::string_view abi_in_path(std::string_view path) {
  const auto parts = path_parts(path);
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    auto name = part == parts.rbegin() ? "" : *part;
    if (const auto end = part->rfind(".apk"); end != std::string_view::npos) {
      name = part->substr(0, end);  // "split_config.arm64_v8a.apk!"
      name.remove_prefix(name.rfind('.') + 1);
    }
    if (const auto abi = abi_called(name); !abi.empty()) {
      return abi;
    }
  }
  return "";
}

ExpectedAbi::ExpectedAbi(const Wanted& wanted, const Options& options) {
  const auto given = abi_called(options.abi);
  const std::pair<std::string_view, std::string_view> evidence[] = {
      {abi_in_path(wanted.module.path), "the profile's path"},
      {given.empty() ? options.abi : given, "the option `abi` (--abi)"},
      {abi_of_neighbours(wanted.neighbours), "the path of other modules"},
      {abi_called(wanted.module.arch), by_architecture}};
  for (const auto& [its_abi, its_witness] : evidence) {
    if (its_abi != abi && refines(its_abi, abi)) {
      abi = its_abi;
      witness = its_witness;
    }
  }
  // An ARMv7 device runs ARMv6 apps, and may have libraries of either kind itself.
  if (abi.starts_with("armeabi") && is_from_device(wanted.module.path)) {
    abi = "arm";
  }
}

bool ExpectedAbi::admits(std::string_view other) const { return are_compatible(abi, other); }

std::string setting_of(const Wanted& wanted) {
  if (!wanted.module.debug_id.empty()) {
    return {};
  }
  return fmt::format("{}/{}", abi_of_neighbours(wanted.neighbours), namesake(wanted) != nullptr);
}

std::optional<Warning> doubt_architecture(const ModuleId& wanted, const ModuleId& found) {
  if (are_compatible(abi_called(wanted.arch), abi_called(found.arch))) {
    return std::nullopt;
  }
  return Warning{
      "other-architecture",
      fmt::format("the symbols are for {}, but the profile is of {}", found.arch, wanted.arch)};
}

std::optional<Miss> keep_plausible(Candidates& candidates, const Wanted& wanted,
                                   const SymbolContext& context) {
  const std::string& path = wanted.module.path;
  if (is_from_device(path) && !prefer(candidates, [](const auto& c) { return !c.in_apk; })) {
    return Miss{ModuleStatus::missing, fmt::format("{} is the app's, not the device's {}",
                                                   candidates[0]->file.name, path)};
  }
  const bool placed = prefer(candidates, [&](const auto& c) { return has_place_of(c, path); });
  if (const auto* other = placed ? nullptr : namesake(wanted)) {
    return Miss{ModuleStatus::ambiguous, fmt::format("{} could be either {} or {}",
                                                     candidates[0]->file.name, path, other->path)};
  }
  if (is_from_apk(path)) {
    prefer(candidates, [](const auto& c) { return c.in_apk; });
  }
  // The very member that the path names needs no other witness.
  if (placed && candidates[0]->in_apk) {
    return std::nullopt;
  }
  const ExpectedAbi expected(wanted, context.options);
  const bool fits =
      prefer(candidates, [&](const auto& c) { return runs_as(c, expected, context); });
  // A `.sym` file's architecture is only a word that its tool wrote, so that alone is a warning.
  if (!fits && !(expected.witness == by_architecture &&
                 prefer(candidates, [](const auto& c) { return c.rank() == 0; }))) {
    return Miss{ModuleStatus::mismatch,
                fmt::format("{} is for another ABI than {}, which {} gives",
                            candidates[0]->file.name, expected.abi, expected.witness)};
  }
  if (!expected.abi.empty()) {
    prefer(candidates, [&](const auto& c) { return abi_in_path(c.file.name) == expected.abi; });
  }
  return std::nullopt;
}

}  // namespace symbolicate
