#include "symbolicator/server/shelf.h"

#include <algorithm>
#include <filesystem>

#include "base/bytes/file.h"
#include "model/identity.h"

namespace symbolicate::server {
namespace {

/// Each may hold a file or a process open, however little memory it takes.
constexpr std::size_t max_tables = 256;
/// A bare symbol table stands for debug information that was missing, and may have come since.
constexpr auto life_of_bare_symbols = std::chrono::minutes(1);

/// Changes when the file does. Empty for what is not a file on disk, such as a zip's member.
std::string stamp_of(const std::string& path) {
  std::error_code error;
  const auto time = std::filesystem::last_write_time(path, error).time_since_epoch().count();
  const auto size = std::filesystem::file_size(path, error);
  return error ? "" : std::to_string(time) + " " + std::to_string(size);
}

/// What the tables that one request has opened need for as long as they live.
struct Workspace {
  explicit Workspace(Session& session)
      : context(make_symbol_context(session.options, session.budget, scratch)) {}
  Scratch scratch;
  SymbolContext context;
};

}  // namespace

/// The sources of one request. They remember their answers, so they end with it.
class Shelf::Sources {
 public:
  Sources(Session& session, const Offer& offer)
      : workspace(std::make_shared<Workspace>(session)),
        search(workspace->context),
        of_profile(search.chain_of(offer.sources(workspace->context))) {}

  const std::shared_ptr<Workspace> workspace;
  const SymbolSearch search;
  const SourceChain of_profile;
};

std::vector<Outcome> Shelf::look_up(std::span<const Question> questions) {
  std::mutex mutex;
  std::optional<Sources> made;
  const std::function<Sources&()> sources = [&]() -> Sources& {
    const std::scoped_lock lock(mutex);
    return made ? *made : made.emplace(session_, offer_);
  };
  std::vector<Outcome> outcomes(questions.size());
  session_.budget.for_each(questions.size(),
                           [&](std::size_t i) { outcomes[i] = look_up(questions[i], sources); });
  return outcomes;
}

Outcome Shelf::look_up(const Question& question, const std::function<Sources&()>& sources) {
  // A client gets to name a build and nothing more: no path, and no module by its name alone.
  if (question.module.debug_id.empty() || !is_safe_file_name(question.module.debug_name)) {
    return {};
  }
  const ModuleId* known = offer_.find_module(question.module);
  const ModuleId& module = known != nullptr ? *known : question.module;
  const std::string key = module_key(module);

  Symbols symbols;
  bool is_answered = false;  // A search looks up the addresses too, to try what it finds.
  const Search search_here = [&] {
    is_answered = true;
    Opened found = search(question, module, sources(), symbols);
    shelve(key, found);
    return found;
  };
  const Opened opened = get(key, search_here);
  if (is_answered || !opened.table) {
    return {opened.status, std::move(symbols)};
  }
  // A table reads its file as it goes, so one that was written over would give wrong names.
  if (stamp_of(opened.file) == opened.stamp) {
    try {
      return {opened.status, opened.table->lookup(question.addresses)};
    } catch (const Error&) {  // The search meets it again, and reports it.
    }
  }
  const ModuleStatus status = search_here().status;
  return {status, std::move(symbols)};
}

Shelf::Opened Shelf::get(const std::string& key, const Search& search) {
  std::unique_lock lock(mutex_);
  if (const auto entry = entries_.find(key);
      entry != entries_.end() && Clock::now() < entry->second.expires) {
    entry->second.last_used = Clock::now();
    return entry->second.opened;
  }
  std::packaged_task<Opened()> task(search);
  const auto [under_way, is_ours] = searches_.emplace(key, task.get_future());
  const auto result = under_way->second;
  lock.unlock();
  if (is_ours) {
    task();
    const std::scoped_lock again(mutex_);
    searches_.erase(key);
  }
  return result.get();
}

Shelf::Opened Shelf::search(const Question& question, const ModuleId& module, Sources& sources,
                            Symbols& symbols) {
  Located located = sources.search.locate(
      {module, question.addresses, offer_.modules()}, sources.of_profile,
      [&](const SymbolTable& table) { symbols = table.lookup(question.addresses); });
  located.report.addresses = question.addresses.size();
  located.report.resolved = symbols.found.size();
  if (located.table) {
    std::ranges::move(located.table->warnings(), std::back_inserter(located.report.warnings));
  }
  if (options_.on_search) {
    const std::scoped_lock lock(report_mutex_);
    options_.on_search(located.report);
  }
  // Members are destroyed last to first: the table, and then what it was opened with.
  struct Owner {
    std::shared_ptr<Workspace> workspace;
    std::shared_ptr<const SymbolTable> table;
  };
  const auto owner = std::make_shared<Owner>(Owner{sources.workspace, located.table});
  return {located.report.status,
          {owner, located.table.get()},
          located.report.file,
          stamp_of(located.report.file)};
}

void Shelf::shelve(const std::string& key, const Opened& opened) {
  std::vector<Opened> evicted;  // Closed after the lock is released, since that can be slow.
  const std::scoped_lock lock(mutex_);
  const auto evict = [&](auto entry) {
    bytes_ -= entry->second.opened.table->info().memory_bytes;
    evicted.push_back(std::move(entry->second.opened));
    entries_.erase(entry);
  };
  if (const auto old = entries_.find(key); old != entries_.end()) {
    evict(old);
  }
  if (!opened.table || opened.table->info().memory_bytes > options_.max_open_bytes) {
    return;
  }
  const auto& info = opened.table->info();
  while (info.memory_bytes > options_.max_open_bytes - bytes_ || entries_.size() >= max_tables) {
    evict(std::ranges::min_element(entries_, {}, [](auto& any) { return any.second.last_used; }));
  }
  const auto now = Clock::now();
  const bool is_final = info.has_debug_info && opened.status == ModuleStatus::resolved;
  entries_[key] = {opened, now, is_final ? Clock::time_point::max() : now + life_of_bare_symbols};
  bytes_ += info.memory_bytes;
}

Shelf::Usage Shelf::usage() {
  const std::scoped_lock lock(mutex_);
  return {entries_.size(), bytes_};
}

}  // namespace symbolicate::server
