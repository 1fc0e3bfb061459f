#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/module.h"

namespace symbolicate {

/// Upper case, without dashes or braces, with its age. Empty for all zeros, or what is not hex.
[[nodiscard]] std::string normal_debug_id(std::string_view id);
/// The debug id of an ELF file whose build id is these hex digits.
[[nodiscard]] std::string debug_id_of_build_id(std::string_view build_id);
/// `module`, with the ids of an ELF file of this build id, unless that is empty.
[[nodiscard]] ModuleId with_build_id(ModuleId module, std::string_view build_id);
/// What `module` may mean, likeliest first, if a person gave its `debug_id`, which may then be a
/// build id or another code id. In normal form. Throws UsageError if it is none of these.
[[nodiscard]] std::vector<ModuleId> readings_of(const ModuleId& module);
/// `module` with its ids in normal form, and each of its two names filled in from the rest.
[[nodiscard]] ModuleId normal_module_id(ModuleId module);
/// Equal for two modules exactly if one search for symbols serves both.
[[nodiscard]] std::string module_key(const ModuleId& module);

enum class Identity {
  same,       ///< Debug ids match or, where the module has none, code ids do.
  unknown,    ///< The module has no id that the file's can be compared with.
  different,  ///< Another build; or the module has a debug id, and the file has no id at all.
};
/// Both are in normal form.
[[nodiscard]] Identity compare_identity(const ModuleId& wanted, const ModuleId& found);

/// "xul.sym" for "xul.pdb", "libxul.so.sym" for "libxul.so".
[[nodiscard]] std::string sym_file_name(std::string_view debug_name);
/// "xul.pdb/ID/xul.sym". Nothing without an id, or for a name that could leave its folder.
[[nodiscard]] std::optional<std::string> store_path(const ModuleId& module);

}  // namespace symbolicate
