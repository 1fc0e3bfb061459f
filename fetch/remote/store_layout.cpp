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

}  // namespace

std::vector<StoreFile> files_in_store(StoreKind kind, const ModuleId& module) {
  const auto sym = store_path(module);
  if (kind == StoreKind::breakpad && sym) {
    return {{*sym, *sym}};
  }
  if (kind == StoreKind::symsrv && sym && is_pdb(module)) {
    const std::string plain = join_path(parent_path(*sym), module.debug_name);
    const std::string cabinet = plain.substr(0, plain.size() - 1) + "_";
    return {{plain, plain}, {cabinet, cabinet}};
  }
  if (kind == StoreKind::debuginfod && has_build_id(module)) {
    const std::string id = to_lower(module.code_id);
    // The tree that GDB and LLVM read.
    const std::string entry = ".build-id/" + id.substr(0, 2) + "/" + id.substr(2);
    return {{"buildid/" + id + "/debuginfo", entry + ".debug"},
            {"buildid/" + id + "/executable", entry}};
  }
  return {};
}

}  // namespace symbolicate
