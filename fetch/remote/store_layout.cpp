#include "fetch/remote/store_layout.h"

#include "base/bytes/file.h"
#include "base/text.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

bool is_pdb(const ModuleId& module) { return ends_with_ignoring_case(module.debug_name, ".pdb"); }

/// A PE file's code id can look like one, too.
bool has_build_id(const ModuleId& module) {
  const auto& id = module.code_id;
  return !is_pdb(module) && id.size() >= 4 && id.size() <= 128 && id.size() % 2 == 0 &&
         id.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

/// "xul.dll/5F3A12BC8a2000". Windows writes the time stamp in upper case, and the size in lower.
std::optional<std::string> folder_by_code_id(const ModuleId& module) {
  constexpr std::size_t time_digits = 8;
  const std::string& id = module.code_id;
  if (id.size() <= time_digits || id.size() > 2 * time_digits || !is_safe_file_name(module.name) ||
      !(is_pdb(module) || module.debug_id.empty())) {
    return std::nullopt;
  }
  return module.name + "/" + to_upper(id.substr(0, time_digits)) + to_lower(id.substr(time_digits));
}

std::vector<StoreFile> breakpad_files(const ModuleId& module) {
  const auto sym = store_path(module);
  return sym ? std::vector<StoreFile>{{*sym, *sym}} : std::vector<StoreFile>{};
}

std::vector<StoreFile> symsrv_files(const ModuleId& module, Need need) {
  std::string plain;
  if (const auto sym = store_path(module); sym && need == Need::symbols) {
    plain = is_pdb(module) ? join_path(parent_path(*sym), module.debug_name) : "";
  } else if (const auto folder = folder_by_code_id(module)) {
    plain = join_path(*folder, module.name);
  }
  if (plain.empty()) {
    return {};
  }
  const std::string cabinet = plain.substr(0, plain.size() - 1) + "_";
  return {{plain, plain}, {cabinet, cabinet}};
}

std::vector<StoreFile> debuginfod_files(const ModuleId& module, Need need) {
  if (!has_build_id(module)) {
    return {};
  }
  const std::string id = to_lower(module.code_id);
  // The tree that GDB and LLVM read.
  const std::string entry = ".build-id/" + id.substr(0, 2) + "/" + id.substr(2);
  // There a binary is a sign that the server has no debug file, so one that was got for its own
  // sake has another name.
  if (need == Need::binary) {
    return {{"buildid/" + id + "/executable", entry + ".binary"}};
  }
  return {{"buildid/" + id + "/debuginfo", entry + ".debug"},
          {"buildid/" + id + "/executable", entry}};
}

}  // namespace

std::vector<StoreFile> files_in_store(StoreKind kind, const ModuleId& module, Need need) {
  switch (kind) {
    case StoreKind::breakpad:
      return need == Need::symbols ? breakpad_files(module) : std::vector<StoreFile>{};
    case StoreKind::symsrv:
      return symsrv_files(module, need);
    case StoreKind::debuginfod:
      return debuginfod_files(module, need);
  }
  return {};
}

}  // namespace symbolicate
