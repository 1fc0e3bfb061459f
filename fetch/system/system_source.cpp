#include "fetch/system/system_source.h"

#include <algorithm>
#include <array>

#include "base/bytes/file.h"
#include "base/os/environment.h"
#include "base/text.h"
#include "fetch/local/local_sources.h"
#include "formats/symbols/native/sysroot.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

/// Where libraries are, for a profile that gives only their names or the paths of another layout.
constexpr auto library_folders = std::to_array<std::string_view>(
    {"/", "/system/lib64", "/system/lib", "/system/lib/egl", "/system/lib/hw", "/vendor/lib64",
     "/vendor/lib", "/system/vendor/lib", "/system/vendor/lib/egl", "/system/vendor/lib/hw",
     "/apex/com.android.runtime/lib64/bionic", "/apex/com.android.runtime/lib/bionic",
     "\\Windows\\System32", "\\Windows\\SysWOW64", "/usr/lib", "/usr/lib/system"});

bool is_vdso(std::string_view name) {
  return name == "[vdso]" || name.starts_with("linux-vdso") || name == "linux-gate.so.1";
}

class SystemSource final : public SymbolSource {
 public:
  explicit SystemSource(const SymbolContext& context)
      : context_(context), sysroot_(context.options.sysroot) {}

  [[nodiscard]] std::string name() const override {
    return sysroot_.is_host() ? "system" : context_.options.sysroot;
  }

  [[nodiscard]] SearchResult find(const Wanted& wanted) const override {
    const ModuleId& module = wanted.module;
    const bool has_id = !module.debug_id.empty() || !module.code_id.empty();
    // Nothing says that this machine is the profiled one. A sysroot is the user's word for that.
    if (!has_id && sysroot_.is_host() && !context_.options.ignore_id) {
      return Miss{ModuleStatus::missing,
                  sysroot_.find_file(module.path)
                      ? module.path +
                            " was not used, since the profile has no id to check it "
                            "against; name it in the option `symbols` (--symbols), "
                            "or set `ignore_id` (--ignore-id)"
                      : ""};
    }
    const std::vector<FileRef> files = candidates(module);
    if (!has_id && files.size() > 1 && !sysroot_.find_file(module.path)) {
      return Miss{ModuleStatus::ambiguous, "it has no id, and may be " + files[0].location +
                                               " or " + files[1].location +
                                               "; name one in the option `symbols` (--symbols)"};
    }
    SearchResult best = Miss{};
    if (const auto bang = module.path.find("!/"); bang != std::string::npos) {
      if (const auto apk = sysroot_.find_file(module.path.substr(0, bang))) {
        best = local_source(*apk, context_)->find(wanted);
      }
    }
    for (const FileRef& file : files) {
      if (const auto* found = std::get_if<Found>(&best);
          found && found->fulfils(wanted.need) &&
          (found->verified || wanted.need == Need::symbols)) {
        break;
      }
      SearchResult result = open_symbol_file(file, module, context_, wanted.need);
      if (auto* miss = std::get_if<Miss>(&result)) {
        miss->reason =
            file.location + (miss->reason.empty() ? " is no symbol file" : ": " + miss->reason);
      }
      if (merit(result) > merit(best)) {
        best = std::move(result);
      }
    }
    return best;
  }

  [[nodiscard]] std::vector<FileRef> packages(const ModuleId& apk) const override {
    // As for a library without an id, only a sysroot says that these are the profiled files.
    const bool is_vouched_for =
        !sysroot_.is_host() || context_.options.ignore_id || !apk.code_id.empty();
    const auto path = is_vouched_for ? sysroot_.find_file(apk.path) : std::nullopt;
    return path ? std::vector{file_on_disk(*path)} : std::vector<FileRef>{};
  }

 private:
  static int merit(const SearchResult& result) {
    if (const auto* found = std::get_if<Found>(&result)) {
      return 3 + (found->verified ? 2 : 0) + (found->table->info().has_debug_info ? 1 : 0);
    }
    const Miss& miss = std::get<Miss>(result);
    return miss.status != ModuleStatus::missing ? 2 : miss.reason.empty() ? 0 : 1;
  }

  /// The binary comes first, since it leads to its debug file and knows more than that does.
  [[nodiscard]] std::vector<FileRef> candidates(const ModuleId& module) const {
    std::vector<FileRef> files;
    const auto add = [&](std::string_view path) {
      const auto found = sysroot_.find_file(path);
      if (found && std::ranges::find(files, *found, &FileRef::path) == files.end()) {
        files.push_back(file_on_disk(*found));
      }
    };
    if (is_vdso(module.name) && sysroot_.is_host()) {
      files.push_back(file_in_memory("[vdso]", own_vdso()));
    }
    add(module.path);
    add(module.debug_path);
    if (files.empty() && !sysroot_.is_host()) {
      for (const std::string_view folder : library_folders) {
        for (const std::string& name : {module.name, module.debug_name}) {
          if (is_safe_file_name(name)) {
            add(join_path(folder, name));
          }
        }
      }
    }
    // The debug file of a library that has since been upgraded or removed may still be there.
    for (const std::string& path : debug_files(module)) {
      add(path);
    }
    return files;
  }

  [[nodiscard]] std::vector<std::string> debug_files(const ModuleId& module) const {
    constexpr std::size_t guid_digits = 32;
    if (!module.code_id.empty()) {
      return {build_id_debug_path(module.code_id)};
    }
    if (module.debug_id.size() < guid_digits) {
      return {};
    }
    // A debug id holds the start of the build id. Reordering its bytes once more restores that.
    const std::string start = build_id_debug_path(
        debug_id_of_build_id(module.debug_id.substr(0, guid_digits)).substr(0, 16));
    auto paths = sysroot_.list(parent_path(start));
    std::erase_if(paths, [&](const std::string& path) {
      return !path.starts_with(start.substr(0, start.rfind('.'))) || !path.ends_with(".debug");
    });
    return paths;
  }

  const SymbolContext& context_;
  Sysroot sysroot_;
};

}  // namespace

SourceList system_sources(const SymbolContext& context) {
  SourceList sources;
  if (context.options.system) {
    sources.push_back(std::make_unique<SystemSource>(context));
  }
  return sources;
}

}  // namespace symbolicate
