#pragma once

#include <memory>
#include <mutex>

#include "base/bytes/scratch.h"
#include "base/thread_budget.h"
#include "formats/symbols/symbol_file.h"
#include "formats/symbols/symbol_store.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/search.h"

namespace symbolicate {

/// What one call owns: its scratch directory, and its sources, which remember their answers. The
/// threads and open symbol tables are the store's. No table that it gives may outlive it.
class Session {
 public:
  explicit Session(const Symbolicator& symbolicator);
  /// A session whose sources are not quite those of the store's Symbolicator.
  Session(std::shared_ptr<SymbolStore> its_store, const Options& given);
  explicit Session(const Options& given) : Session(std::make_shared<SymbolStore>(given), given) {}

  /// Throws `Cancelled` if the caller has asked for that.
  void check_cancelled() const;

 private:
  std::mutex progress_mutex_;

 public:
  const std::shared_ptr<SymbolStore> store;
  /// The caller's, with a `progress` that is always set and takes calls from any thread.
  const Options options;
  ThreadBudget& budget;
  Scratch scratch;
  SymbolContext context;
  SymbolSearch search;
};

}  // namespace symbolicate
