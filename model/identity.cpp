#include "model/identity.h"

#include <fmt/core.h>

#include "base/bytes/file.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

constexpr std::size_t guid_digits = 32;
constexpr std::size_t sha1_digits = 40;

/// Empty for all zeros, or what is not hex.
std::string id_digits(std::string_view id) {
  std::string digits = to_upper(trim(id));
  std::erase_if(digits, [](char c) { return c == '-' || c == '{' || c == '}'; });
  const bool valid = digits.find_first_not_of("0123456789ABCDEF") == std::string::npos &&
                     digits.find_first_not_of('0') != std::string::npos;
  return valid ? digits : "";
}

}  // namespace

std::string normal_debug_id(std::string_view id) {
  std::string digits = id_digits(id);
  if (digits.size() <= guid_digits) {
    return digits.size() == guid_digits ? digits + "0" : digits;
  }
  // An age has no padding.
  const std::size_t age = std::min(digits.find_first_not_of('0', guid_digits), digits.size() - 1);
  return digits.erase(guid_digits, age - guid_digits);
}

std::string debug_id_of_build_id(std::string_view build_id) {
  std::string bytes(build_id);
  bytes.resize(guid_digits, '0');
  std::string id;
  for (const std::size_t byte : {3U, 2U, 1U, 0U, 5U, 4U, 7U, 6U}) {
    id += bytes.substr(2 * byte, 2);
  }
  return normal_debug_id(id + bytes.substr(id.size()));
}

ModuleId normal_module_id(ModuleId module) {
  module.debug_id = normal_debug_id(module.debug_id);
  module.code_id = to_lower(id_digits(module.code_id));
  if (module.name.empty()) {
    module.name = module.path.empty() ? module.debug_name : std::string(base_name(module.path));
  }
  if (module.debug_name.empty()) {
    module.debug_name = base_name(module.name);
  }
  return module;
}

ModuleId with_build_id(ModuleId module, std::string_view build_id) {
  if (!build_id.empty()) {
    module.code_id = build_id;
    module.debug_id = debug_id_of_build_id(build_id);
  }
  return module;
}

std::vector<ModuleId> readings_of(const ModuleId& module) {
  const std::string digits = id_digits(module.debug_id);
  if (digits.empty() && !module.debug_id.empty()) {
    throw UsageError(module.debug_id + ": not a debug id or a build id");
  }
  const ModuleId as_given = normal_module_id(module);
  if (digits.empty() || (digits.size() > guid_digits && digits.size() % 2 != 0)) {
    return {as_given};
  }
  const ModuleId as_build_id = normal_module_id(with_build_id(module, digits));
  if (digits.size() < guid_digits) {
    ModuleId as_code_id = as_build_id;
    as_code_id.debug_id.clear();
    return {as_build_id, as_code_id};
  }
  return digits.size() < sha1_digits ? std::vector{as_given, as_build_id}
                                     : std::vector{as_build_id, as_given};
}

std::string module_key(const ModuleId& module) {
  if (!module.debug_id.empty()) {
    return module.debug_name + "/" + module.debug_id;
  }
  return fmt::format("{}/{}/{}/{}", module.debug_name, module.code_id, module.arch, module.path);
}

Identity compare_identity(const ModuleId& wanted, const ModuleId& found) {
  if (!wanted.debug_id.empty()) {
    // A debug id holds only the first 16 bytes of a build id.
    const bool ends_differ = wanted.code_id.size() == sha1_digits &&
                             found.code_id.size() == sha1_digits &&
                             wanted.code_id != found.code_id &&
                             wanted.code_id.starts_with(found.code_id.substr(0, guid_digits));
    return wanted.debug_id == found.debug_id && !ends_differ ? Identity::same : Identity::different;
  }
  if (wanted.code_id.empty() || found.code_id.empty()) {
    return Identity::unknown;
  }
  return wanted.code_id == found.code_id ? Identity::same : Identity::different;
}

std::string sym_file_name(std::string_view debug_name) {
  debug_name.remove_suffix(ends_with_ignoring_case(debug_name, ".pdb") ? 4 : 0);
  return std::string(debug_name) + ".sym";
}

std::optional<std::string> store_path(const ModuleId& module) {
  if (!is_safe_file_name(module.debug_name) || !is_safe_file_name(module.debug_id)) {
    return std::nullopt;
  }
  return fmt::format("{}/{}/{}", module.debug_name, module.debug_id,
                     sym_file_name(module.debug_name));
}

}  // namespace symbolicate
