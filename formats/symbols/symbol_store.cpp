#include "formats/symbols/symbol_store.h"

#include <fmt/core.h>

#include <utility>

namespace symbolicate {
namespace {

/// Each may hold a mapping, however little memory it takes.
constexpr std::size_t max_kept_tables = 4096;

/// Zero for bytes in memory, of which nothing tells whether they have changed.
FileStamp stamp_of_bytes(const FileRef& file) {
  return file.path.empty() ? file.archive : stamp_of(file.path);
}

}  // namespace

SymbolStore::SymbolStore(Options options)
    : options_(std::move(options)), budget_(options_.jobs), workers_(options_, budget_.count()) {}

SymbolStore::Table SymbolStore::get(const FileRef& file, const ModuleId& module,
                                    std::uint64_t max_bytes, const std::function<Table()>& open) {
  const auto slot = slot_of(file, module);
  std::unique_lock opening(slot->opening, std::try_to_lock);
  if (!opening) {
    budget_.while_idle([&] { opening.lock(); });
  }
  const FileStamp stamp = stamp_of_bytes(file);
  Table table = slot->table.lock();
  if (table && (stamp == FileStamp{} || stamp != slot->stamp || !table->is_current())) {
    std::list<Table> dropped;
    const Table stale = std::move(table);
    const std::scoped_lock lock(mutex_);
    drop(stale.get(), dropped);
    table = nullptr;
  }
  if (!table) {
    table = open();
    slot->table = table;
    slot->stamp = stamp;
  }
  if (table) {
    keep(table, max_bytes);
  }
  return table;
}

void SymbolStore::note_move(const Table& table, const FileRef& file, const ModuleId& module) {
  const auto slot = slot_of(file, module);
  const std::scoped_lock opening(slot->opening);
  slot->table = table;
  slot->stamp = stamp_of_bytes(file);
}

void SymbolStore::note_use(const Table& table) {
  const std::scoped_lock lock(mutex_);
  if (const auto kept = kept_at_.find(table.get()); kept != kept_at_.end()) {
    kept_.splice(kept_.begin(), kept_, kept->second);
  }
}

SymbolStore::Usage SymbolStore::usage() {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

std::shared_ptr<SymbolStore::Slot> SymbolStore::slot_of(const FileRef& file,
                                                        const ModuleId& module) {
  // The ids choose among the modules of a fat file.
  const std::string key =
      module.debug_id.empty()
          ? fmt::format("{}\n{}\n{}", file.location, module.code_id, module.arch)
          : fmt::format("{}\n{}", file.location, module.debug_id);
  const std::scoped_lock lock(mutex_);
  if (slots_.size() >= slots_before_sweep_) {
    std::erase_if(slots_, [](const auto& entry) {
      Slot& slot = *entry.second;
      const std::unique_lock opening(slot.opening, std::try_to_lock);
      return opening && entry.second.use_count() == 1 && slot.table.expired();
    });
    slots_before_sweep_ = 2 * slots_.size() + 64;
  }
  auto& slot = slots_[key];
  return slot ? slot : slot = std::make_shared<Slot>();
}

void SymbolStore::keep(const Table& table, std::uint64_t max_bytes) {
  const SymbolTableInfo& info = table->info();
  std::list<Table> dropped;
  const std::scoped_lock lock(mutex_);
  drop(table.get(), dropped);
  if (max_bytes == 0 || info.memory_bytes > max_bytes) {
    return;
  }
  while (!kept_.empty() &&
         (usage_.memory_bytes > max_bytes - info.memory_bytes || usage_.tables >= max_kept_tables ||
          usage_.scratch_bytes + info.scratch_bytes > options_.max_unpacked_bytes)) {
    drop(kept_.back().get(), dropped);
  }
  kept_at_[table.get()] = kept_.insert(kept_.begin(), table);
  usage_ = {kept_.size(), usage_.memory_bytes + info.memory_bytes,
            usage_.scratch_bytes + info.scratch_bytes};
}

void SymbolStore::drop(const SymbolTable* table, std::list<Table>& dropped) {
  if (const auto kept = kept_at_.extract(table)) {
    dropped.splice(dropped.end(), kept_, kept.mapped());
    usage_ = {kept_.size(), usage_.memory_bytes - table->info().memory_bytes,
              usage_.scratch_bytes - table->info().scratch_bytes};
  }
}

}  // namespace symbolicate
