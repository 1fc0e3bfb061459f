#pragma once

#include <string>
#include <string_view>

#include "symbolicator/analyses/source_finder.h"
#include "symbolicator/server/module_lookup.h"

// What the Firefox Profiler's source and assembly views ask for.
namespace symbolicate::server {

/// The JSON of a reply; or, with another status than 200, why there is none.
struct CodeAnswer {
  int status;
  std::string text;
};

/// `/source/v1`. Only a file that the symbols name for the address, and that `sources` allows.
[[nodiscard]] CodeAnswer answer_source(std::string_view body, ModuleLookup& modules,
                                       const SourceFinder& sources);
/// `/asm/v1`.
[[nodiscard]] CodeAnswer answer_assembly(std::string_view body, ModuleLookup& modules);

}  // namespace symbolicate::server
