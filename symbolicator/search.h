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

/// A source that remembers its answers, so that each file is opened once in a run.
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

 private:
  ThreadBudget& budget_;
  SourceChain named_;     ///< Tried before an input's own.
  SourceChain fallback_;  ///< Tried after them: the system, the cache, servers.
};

}  // namespace symbolicate
