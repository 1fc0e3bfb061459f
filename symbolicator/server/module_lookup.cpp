#include "symbolicator/server/module_lookup.h"

#include <algorithm>

#include "base/errors.h"
#include "model/identity.h"
#include "symbolicator/finder.h"

namespace symbolicate::server {
namespace {

/// A bare symbol table stands for debug information that was missing, and may have come since.
constexpr auto life_of_bare_symbols = std::chrono::minutes(1);

}  // namespace

/// The sources of one request. They remember their answers, so they end with it.
struct ModuleLookup::Sources {
  Sources(const Session& server, const Offer& offer)
      : session(server.store, server.options),
        of_profile(session.search.chain_of(offer.sources(session.context))) {}

  Session session;
  const SourceChain of_profile;
};

std::vector<Outcome> ModuleLookup::look_up(std::span<const Question> questions) {
  std::mutex mutex;
  std::shared_ptr<Sources> made;
  const GetSources sources = [&] {
    const std::scoped_lock lock(mutex);
    return made ? made : made = std::make_shared<Sources>(session_, offer_);
  };
  std::vector<Outcome> outcomes(questions.size());
  session_.budget.for_each(questions.size(),
                           [&](std::size_t i) { outcomes[i] = look_up(questions[i], sources); });
  return outcomes;
}

std::optional<Disassembly> ModuleLookup::disassemble(const ModuleId& module, std::uint64_t start,
                                                     std::uint64_t size) {
  const ModuleId* known = offer_.find_module(module);
  const Sources sources(session_, offer_);
  const auto binary = SearchFinder(sources.session.search, sources.of_profile)
                          .find_binary(known != nullptr ? *known : module);
  return binary ? std::optional(binary->disassemble(start, size, AssemblySyntax::intel))
                : std::nullopt;
}

Outcome ModuleLookup::look_up(const Question& question, const GetSources& sources) {
  // A client gets to name a build and nothing more: no path, and no module by its name alone.
  if (question.module.debug_id.empty() || !is_safe_file_name(question.module.debug_name)) {
    return {};
  }
  const ModuleId* known = offer_.find_module(question.module);
  const ModuleId& module = known != nullptr ? *known : question.module;

  Symbols symbols;
  bool is_answered = false;  // A search looks up the addresses too, to try what it finds.
  const Search search_here = [&] {
    is_answered = true;
    return search(question, module, sources(), symbols);
  };
  const Opened opened = get(module_key(module), search_here);
  if (is_answered || !opened.table) {
    return {opened.status, std::move(symbols)};
  }
  try {
    return {opened.status, opened.table->lookup(question.addresses)};
  } catch (const Error&) {
    rethrow_if_fatal();  // Any other the search meets again, and reports.
  }
  const ModuleStatus status = search_here().status;
  return {status, std::move(symbols)};
}

ModuleLookup::Opened ModuleLookup::get(const std::string& key, const Search& search) {
  std::unique_lock lock(mutex_);
  if (const auto entry = found_.find(key); entry != found_.end()) {
    const Remembered found = entry->second;
    lock.unlock();
    if (auto table = found.table.lock();
        table && Clock::now() < found.expires && stamp_of(found.file) == found.stamp) {
      session_.store->note_use(table);
      return {found.status, nullptr, std::move(table)};
    }
    lock.lock();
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

ModuleLookup::Opened ModuleLookup::search(const Question& question, const ModuleId& module,
                                          std::shared_ptr<Sources> sources, Symbols& symbols) {
  Located located = sources->session.search.locate(
      {module, question.addresses, offer_.modules()}, sources->of_profile,
      [&](const SymbolTable& table) { symbols = table.lookup(question.addresses); });
  located.report.addresses = question.addresses.size();
  located.report.resolved = symbols.found.size();
  if (located.table) {
    std::ranges::move(located.table->warnings(), std::back_inserter(located.report.warnings));
    remember(module_key(module), located);
  }
  if (options_.on_search) {
    const std::scoped_lock lock(report_mutex_);
    options_.on_search(located.report);
  }
  return {located.report.status, std::move(sources), located.table};
}

void ModuleLookup::remember(const std::string& key, const Located& located) {
  const auto& [table, report] = located;
  if (table->info().memory_bytes > options_.max_open_bytes) {
    return;  // It lives no longer than its sources.
  }
  const bool is_final = table->info().has_debug_info && report.status == ModuleStatus::resolved;
  const Remembered found{report.status, table, report.file, stamp_of(report.file),
                         is_final ? Clock::time_point::max() : Clock::now() + life_of_bare_symbols};
  const std::scoped_lock lock(mutex_);
  std::erase_if(found_, [](const auto& entry) { return entry.second.table.expired(); });
  found_[key] = found;
}

}  // namespace symbolicate::server
