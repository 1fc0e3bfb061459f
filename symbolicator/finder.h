#pragma once

#include "model/file_finder.h"
#include "symbolicator/search.h"

namespace symbolicate {

/// The search, as the reader of one profile sees it.
class SearchFinder final : public FileFinder {
 public:
  /// `own_sources` came with the profile. Both must outlive this.
  SearchFinder(const SymbolSearch& search, const SourceChain& own_sources)
      : search_(search), own_sources_(own_sources) {}

  [[nodiscard]] std::shared_ptr<const ModuleBinary> find_binary(
      const ModuleId& module) const override;
  [[nodiscard]] std::optional<PackedLibrary> find_packed_library(
      const ModuleId& apk, std::uint64_t offset) const override;
  [[nodiscard]] std::vector<FileRef> find_side_files(const NameTest& is_wanted) const override;

 private:
  const SymbolSearch& search_;
  const SourceChain& own_sources_;
};

}  // namespace symbolicate
