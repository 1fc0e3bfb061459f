#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fetch/symbol_source.h"

namespace symbolicate {

/// Where the search for one module's symbols ended.
struct Located {
  std::shared_ptr<const SymbolTable> table;  ///< Null if there are none.
  ModuleReport report;                       ///< Without its counts.
};

/// A source that remembers its answers, so that it is asked once in a run.
class RememberingSource;
using SourceChain = std::vector<std::shared_ptr<RememberingSource>>;

/// Tries the sources in their order. Any number of threads may use it.
class SymbolSearch {
 public:
  explicit SymbolSearch(SymbolContext& context);

  /// Makes the sources that travel with one input ready to be passed as `extra`.
  [[nodiscard]] SourceChain chain_of(SourceList sources) const;

  /// The first table with debug information, else the first with any symbols. `use` is called with
  /// it, if given; should that throw an Error, the file is `corrupt` and the search goes on.
  [[nodiscard]] Located locate(const Wanted& wanted, const SourceChain& extra = {},
                               const std::function<void(const SymbolTable&)>& use = {}) const;

  /// As `SymbolSource::files`, of the sources that the user named and then of `extra`.
  [[nodiscard]] std::vector<FileRef> side_files(const FileFinder::NameTest& is_wanted,
                                                const SourceChain& extra) const;
  /// As `SymbolSource::packages`, of the first source that has any.
  [[nodiscard]] std::vector<FileRef> packages(const ModuleId& apk, const SourceChain& extra) const;

 private:
  [[nodiscard]] SourceChain whole_chain(const SourceChain& extra) const;

  ThreadBudget& budget_;
  SourceChain named_;     ///< Tried before an input's own.
  SourceChain fallback_;  ///< Tried after them: the system, the cache, servers.
};

}  // namespace symbolicate
