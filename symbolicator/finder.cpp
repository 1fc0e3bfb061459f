#include "symbolicator/finder.h"

#include "fetch/local/packed_library.h"
#include "model/identity.h"

namespace symbolicate {

std::shared_ptr<const ModuleBinary> SearchFinder::find_binary(const ModuleId& module) const {
  const ModuleId wanted = normal_module_id(module);
  const auto table = search_.locate({wanted, {}, {&wanted, 1}, Need::binary}, own_sources_).table;
  return table ? std::shared_ptr<const ModuleBinary>(table, table->binary()) : nullptr;
}

std::optional<PackedLibrary> SearchFinder::find_packed_library(const ModuleId& apk,
                                                               std::uint64_t offset) const {
  return packed_library_at(search_.packages(apk, own_sources_), apk, offset);
}

std::vector<FileRef> SearchFinder::find_side_files(const NameTest& is_wanted) const {
  return search_.side_files(is_wanted, own_sources_);
}

}  // namespace symbolicate
