#include "fetch/remote/store_layout.h"

#include <algorithm>
#include <iterator>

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

constexpr std::size_t digits_before_age = 32;
constexpr std::size_t time_stamp_digits = 8;

/// Whether the code id is a PE file's time stamp and size.
bool has_windows_code_id(const ModuleId& module) {
  return module.code_id.size() > time_stamp_digits &&
         module.code_id.size() <= 2 * time_stamp_digits && is_safe_file_name(module.name) &&
         (is_pdb(module) || module.debug_id.empty());
}

/// The places of `file` in the folder "name/id". Tools agree on upper case for the first digits of
/// an id, but not for the age or size that follows them. The cache has one spelling.
std::vector<StoreFile> in_each_spelling(const std::string& name, const std::string& id,
                                        std::size_t upper_digits, const std::string& file) {
  const std::string upper = to_upper(id);
  const std::size_t split = std::min(upper_digits, id.size());
  const std::string mixed = upper.substr(0, split) + to_lower(upper.substr(split));
  const std::string entry = name + "/" + upper + "/" + file;
  if (mixed == upper) {
    return {{entry, entry}};
  }
  return {{entry, entry}, {name + "/" + mixed + "/" + file, entry}};
}

std::vector<StoreFile> by_debug_id(const ModuleId& module, const std::string& file) {
  return in_each_spelling(module.debug_name, module.debug_id, digits_before_age, file);
}

std::vector<StoreFile> by_code_id(const ModuleId& module, const std::string& file) {
  return in_each_spelling(module.name, module.code_id, time_stamp_digits, file);
}

std::vector<StoreFile> breakpad_files(const ModuleId& module) {
  if (store_path(module)) {
    return by_debug_id(module, sym_file_name(module.debug_name));
  }
  if (has_windows_code_id(module)) {
    return by_code_id(module, module.name.substr(0, module.name.rfind('.')) + ".sym");
  }
  return {};
}

std::vector<StoreFile> symsrv_files(const ModuleId& module, Need need) {
  const bool wants_pdb = need == Need::symbols && store_path(module);
  if (wants_pdb ? !is_pdb(module) : !has_windows_code_id(module)) {
    return {};
  }
  const auto places = wants_pdb ? by_debug_id : by_code_id;
  const std::string& plain = wants_pdb ? module.debug_name : module.name;
  std::vector<StoreFile> files = places(module, plain);
  const std::string cabinet = plain.substr(0, plain.size() - 1) + "_";
  std::ranges::move(places(module, cabinet), std::back_inserter(files));
  return files;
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
