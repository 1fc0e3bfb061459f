#pragma once

#include <mutex>

#include "base/bytes/scratch.h"
#include "base/thread_budget.h"
#include "formats/symbols/symbol_file.h"
#include "symbolicate/options.h"
#include "symbolicator/search.h"

namespace symbolicate {

/// What one run owns: its threads, scratch directory, sources and open symbol tables.
/// Nothing in it is seen by another run, and nothing that it opens may outlive it.
class Session {
 public:
  explicit Session(const Options& given);

  /// Throws `Cancelled` if the caller has asked for that.
  void check_cancelled() const;

 private:
  std::mutex progress_mutex_;

 public:
  /// The caller's, with a `progress` that is always set and takes calls from any thread.
  const Options options;
  ThreadBudget budget;
  Scratch scratch;
  SymbolContext context;
  SymbolSearch search;
};

}  // namespace symbolicate
