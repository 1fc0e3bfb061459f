#pragma once

#include <string>
#include <vector>

#include "formats/symbols/symbol_file.h"

namespace symbolicate {

/// The protocols that serve a module's symbols as a file.
enum class StoreKind { breakpad, symsrv, debuginfod };

/// A file that a store may have.
struct StoreFile {
  std::string url_path;  ///< Below the store's URL; not encoded yet.
  std::string entry;     ///< Its place in the cache.
};

/// What to ask such a store for, best first. Nothing if the module lacks the id that it goes by.
[[nodiscard]] std::vector<StoreFile> files_in_store(StoreKind kind, const ModuleId& module,
                                                    Need need);

}  // namespace symbolicate
