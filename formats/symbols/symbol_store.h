#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "base/bytes/file_ref.h"
#include "base/thread_budget.h"
#include "formats/symbols/native/worker_pool.h"
#include "model/symbol_table.h"
#include "symbolicate/options.h"

namespace symbolicate {

/// The symbol tables that stay open between the calls of one Symbolicator, with the threads and
/// worker processes that they use. It knows files, not modules: each call still searches, and gets
/// a table from here only for a file that has not changed. The least recently used go first.
/// Any number of threads may use it, and it must outlive its tables.
class SymbolStore {
 public:
  using Table = std::shared_ptr<const SymbolTable>;

  explicit SymbolStore(Options options);

  [[nodiscard]] ThreadBudget& budget() { return budget_; }
  [[nodiscard]] WorkerPool& workers() { return workers_; }

  /// The table that `file` gave for `module` before, else that of `open`, which may be null. What
  /// is kept open after its last use costs at most `max_bytes` in all.
  [[nodiscard]] Table get(const FileRef& file, const ModuleId& module, std::uint64_t max_bytes,
                          const std::function<Table()>& open);
  /// Notes that the file of `table` has been moved to `file`.
  void note_move(const Table& table, const FileRef& file, const ModuleId& module);
  /// Notes a use of `table` that did not go through `get`.
  void note_use(const Table& table);

  struct Usage {
    std::size_t tables = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t scratch_bytes = 0;
  };
  [[nodiscard]] Usage usage();

 private:
  /// What was last opened from one place.
  struct Slot {
    std::mutex opening;
    FileStamp stamp;
    std::weak_ptr<const SymbolTable> table;
  };

  std::shared_ptr<Slot> slot_of(const FileRef& file, const ModuleId& module);
  void keep(const Table& table, std::uint64_t max_bytes);
  /// Moves `table`, if it is kept, to `dropped`. The caller holds `mutex_`, and closes the dropped
  /// tables after releasing it, since that can be slow.
  void drop(const SymbolTable* table, std::list<Table>& dropped);

  const Options options_;
  ThreadBudget budget_;
  WorkerPool workers_;

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Slot>> slots_;
  std::size_t slots_before_sweep_ = 0;
  std::list<Table> kept_;  ///< Most recently used first.
  std::unordered_map<const SymbolTable*, std::list<Table>::iterator> kept_at_;
  Usage usage_;
};

}  // namespace symbolicate
