#include "symbolicator/explanation.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace symbolicate {
namespace {

struct Explanation {
  std::string cause;
  std::string remedy;
};

constexpr const char* in_symbols = " in the option `symbols` (--symbols)";

std::string how_to_add_symbols(const ModuleReport& module) {
  if (module.name.starts_with("[kernel")) {
    return std::string("name its vmlinux, or a copy of /proc/kallsyms made by root,") + in_symbols;
  }
  if (ends_with_ignoring_case(module.name, ".pdb")) {
    return std::string("name its PDB or .sym file") + in_symbols +
           ", or a server in `symsrv` (--symsrv)";
  }
  return std::string("name its debug file, dSYM or .sym file") + in_symbols +
         "; for a system library, install its debug package or name a server in `debuginfod` "
         "(--debuginfod)";
}

Explanation why_no_symbols(const ModuleReport& module) {
  switch (module.status) {
    case ModuleStatus::mismatch:
      return {"only symbols of other builds were found",
              std::string("name those of the build that was profiled") + in_symbols};
    case ModuleStatus::ambiguous:
      return {"several files could be the one, and the profile has no id that decides",
              std::string("name only the right one") + in_symbols};
    case ModuleStatus::corrupt:
      return {"its symbol file cannot be read", "make or download that file again"};
    case ModuleStatus::unreachable:
      return {"a server that may have its symbols gave no usable answer",
              "check the server's URL, proxy and credentials, or try again later"};
    default:
      if (module.resolved > 0) {
        return {"the recording names only some of its code, and no source has its symbols",
                how_to_add_symbols(module)};
      }
      if (module.debug_id.empty() && !module.name.starts_with("[kernel")) {
        return {"the profile has no id for it, so no file can be shown to be of its build",
                std::string("name its binary or symbol file") + in_symbols +
                    "; with perf, link with --build-id and record with --buildid-mmap"};
      }
      return {"no source has its symbols", how_to_add_symbols(module)};
  }
}

Explanation why_symbols_fall_short(const ModuleReport& module, const SymbolTable& symbols) {
  const auto has_warning = [&](std::string_view code) {
    return std::ranges::find(module.warnings, code, &Warning::code) != module.warnings.end();
  };
  if (has_warning("unknown-layout")) {
    return {"the profile has offsets into its file, and nothing tells which addresses those are",
            std::string("name the binary too, even a stripped one,") + in_symbols};
  }
  if (has_warning("no-mappings")) {
    return {"nothing tells where it was loaded", "add --show-mmap-events to perf script"};
  }
  if (has_warning("other-build")) {
    return {"its symbols are of another build",
            std::string("name those of the build that was profiled") + in_symbols};
  }
  if (!symbols.info().has_debug_info) {
    return {module.resolved < module.addresses - module.resolved
                ? "it is stripped: its file names few of its functions"
                : "it has no debug information, and its symbol table leaves some code out",
            how_to_add_symbols(module)};
  }
  if (module.status == ModuleStatus::unverified) {
    return {"some addresses lie in no function of its symbols, which may be of another build",
            "make sure that they are of the build that was profiled"};
  }
  return {
      "some addresses lie in no function of its symbols: in code built without debug "
      "information, or where a stack walk went astray",
      "build all of it with debug information and frame pointers"};
}

}  // namespace

void explain_missing_names(ModuleReport& module, const SymbolTable* symbols) {
  const bool came_with_names = module.share > 0 && module.unnamed_share == 0;
  if (module.resolved >= module.addresses || came_with_names) {
    return;
  }
  auto [cause, remedy] =
      symbols != nullptr ? why_symbols_fall_short(module, *symbols) : why_no_symbols(module);
  module.cause = std::move(cause);
  module.remedy = std::move(remedy);
}

}  // namespace symbolicate
