#include "symbolicator/search.h"

#include <fmt/core.h>

#include <array>
#include <map>
#include <mutex>

#include "base/errors.h"
#include "base/text.h"
#include "fetch/local/android.h"
#include "fetch/local/local_sources.h"
#include "fetch/remote/remote.h"
#include "fetch/system/system_source.h"
#include "model/identity.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

ModuleStatus status_of(const Error& error) {
  return kind_of(error) == ErrorKind::network ? ModuleStatus::unreachable : ModuleStatus::corrupt;
}

}  // namespace

class RememberingSource {
 public:
  RememberingSource(std::unique_ptr<SymbolSource> source, ThreadBudget& budget)
      : source_(std::move(source)), budget_(budget) {}

  [[nodiscard]] std::string name() const { return source_->name(); }
  [[nodiscard]] const SymbolSource& source() const { return *source_; }

  SearchResult find(const Wanted& wanted) {
    Answer& answer = answer_for(wanted);
    std::unique_lock lock(answer.mutex, std::try_to_lock);
    if (!lock) {
      budget_.while_idle([&] { lock.lock(); });
    }
    if (answer.absence) {
      return *answer.absence;
    }
    if (!answer.by_setting.empty()) {
      if (const auto known = answer.by_setting.find(setting_of(wanted));
          known != answer.by_setting.end()) {
        return known->second;
      }
    }
    SearchResult result = ask(wanted);
    if (const auto* miss = std::get_if<Miss>(&result);
        miss != nullptr && miss->status == ModuleStatus::missing) {
      answer.absence = *miss;
    } else {
      answer.by_setting.emplace(setting_of(wanted), result);
    }
    return result;
  }

  /// A table that failed once is not trusted again.
  void condemn(const Wanted& wanted, const Miss& miss) {
    Answer& answer = answer_for(wanted);
    const std::scoped_lock lock(answer.mutex);
    answer.by_setting.insert_or_assign(setting_of(wanted), miss);
  }

 private:
  struct Answer {
    std::mutex mutex;
    /// It holds in any setting, which takes a look at all of a profile's modules to tell.
    std::optional<Miss> absence;
    std::map<std::string, SearchResult> by_setting;
  };

  Answer& answer_for(const Wanted& wanted) {
    const std::scoped_lock lock(mutex_);
    return answers_[{wanted.need, module_key(wanted.module)}];
  }

  [[nodiscard]] SearchResult ask(const Wanted& wanted) const {
    try {
      return source_->find(wanted);
    } catch (const Error& error) {
      rethrow_if_fatal();
      return Miss{status_of(error), error.what()};
    }
  }

  std::unique_ptr<SymbolSource> source_;
  ThreadBudget& budget_;
  std::mutex mutex_;
  std::map<std::pair<Need, std::string>, Answer> answers_;
};

namespace {

/// Of two reasons for having no symbols, the one that the user can do more about.
ModuleStatus more_telling(ModuleStatus a, ModuleStatus b) {
  constexpr std::array order{ModuleStatus::corrupt, ModuleStatus::ambiguous,
                             ModuleStatus::unreachable, ModuleStatus::mismatch};
  return std::ranges::find(order, b) < std::ranges::find(order, a) ? b : a;
}

/// Proof of identity counts for more than detail.
int rank(const Found& found) {
  return (found.verified ? 2 : 0) + (found.table->info().has_debug_info ? 1 : 0);
}

struct Best {
  RememberingSource* source = nullptr;
  Found found;
  Wanted wanted;  ///< As that source was asked.
};

Best ask_in_turn(Wanted wanted, const SourceChain& chain, ModuleReport& report) {
  const bool can_verify = !wanted.module.debug_id.empty() || !wanted.module.code_id.empty();
  Best best;
  for (const auto& source : chain) {
    const SearchResult result = source->find(wanted);
    if (const auto* const miss = std::get_if<Miss>(&result)) {
      report.status = more_telling(report.status, miss->status);
      if (!miss->reason.empty()) {
        report.tried.push_back(
            {source->name(), fmt::format("{}: {}", to_string(miss->status), miss->reason)});
      }
      continue;
    }
    const auto& found = std::get<Found>(result);
    const bool has_debug_info = found.table->info().has_debug_info;
    report.tried.push_back(
        {source->name(), fmt::format("{}: {}", found.verified ? "found" : "unverified",
                                     has_debug_info ? "debug information" : "symbol table only")});
    if (best.source == nullptr || rank(found) > rank(best.found)) {
      best = {source.get(), found, wanted};
    }
    if (found.fulfils(wanted.need) && (found.verified || !can_verify)) {
      break;
    }
    // debuginfod goes by the whole build id, which older profiles lack and the binary has.
    if (found.verified && wanted.module.code_id.empty()) {
      wanted.module.code_id = found.table->info().id.code_id;
    }
  }
  return best;
}

/// A Windows module that is known only by its code id leads to its binary, and that to its PDB.
Best choose(Wanted wanted, const SourceChain& chain, ModuleReport& report) {
  Best best = ask_in_turn(wanted, chain, report);
  if (!wanted.module.debug_id.empty() || !best.found.verified || best.found.fulfils(wanted.need)) {
    return best;
  }
  const ModuleId& id = best.found.table->info().id;
  if (id.debug_id.empty() || !ends_with_ignoring_case(id.debug_name, ".pdb")) {
    return best;
  }
  wanted.module.debug_name = id.debug_name;
  wanted.module.debug_id = id.debug_id;
  Best by_pdb = ask_in_turn(wanted, chain, report);
  return by_pdb.source != nullptr && rank(by_pdb.found) > rank(best.found) ? by_pdb : best;
}

}  // namespace

SymbolSearch::SymbolSearch(SymbolContext& context) : budget_(context.budget) {
  SourceList named;
  for (const std::string& location : context.options.symbols) {
    if (!is_url(location)) {
      named.push_back(local_source(location, context));
    }
  }
  if (!context.options.apks.empty()) {
    named.push_back(apk_source(context.options.apks, context));
  }
  named_ = chain_of(std::move(named));

  SourceList fallback = system_sources(context);
  std::ranges::move(remote_sources(context), std::back_inserter(fallback));
  fallback_ = chain_of(std::move(fallback));
}

SourceChain SymbolSearch::chain_of(SourceList sources) const {
  SourceChain chain;
  for (auto& source : sources) {
    chain.push_back(std::make_shared<RememberingSource>(std::move(source), budget_));
  }
  return chain;
}

SourceChain SymbolSearch::whole_chain(const SourceChain& extra) const {
  SourceChain chain = named_;
  chain.insert(chain.end(), extra.begin(), extra.end());
  chain.insert(chain.end(), fallback_.begin(), fallback_.end());
  return chain;
}

std::vector<FileRef> SymbolSearch::side_files(const FileFinder::NameTest& is_wanted,
                                              const SourceChain& extra) const {
  std::vector<FileRef> files;
  for (const auto& link : whole_chain(extra)) {
    with_context(link->name(), [&] {
      std::ranges::move(link->source().files(is_wanted), std::back_inserter(files));
    });
  }
  return files;
}

std::vector<FileRef> SymbolSearch::packages(const ModuleId& apk, const SourceChain& extra) const {
  for (const auto& link : whole_chain(extra)) {
    auto found = with_context(link->name(), [&] { return link->source().packages(apk); });
    if (!found.empty()) {
      return found;
    }
  }
  return {};
}

Located SymbolSearch::locate(const Wanted& wanted, const SourceChain& extra,
                             const std::function<void(const SymbolTable&)>& use) const {
  const SourceChain chain = whole_chain(extra);
  for (;;) {
    ModuleReport report{wanted.module.debug_name, wanted.module.debug_id};
    const auto [source, found, asked] = choose(wanted, chain, report);
    if (source == nullptr) {
      return {nullptr, std::move(report)};
    }
    try {
      if (use) {
        use(*found.table);
      }
    } catch (const Error& error) {
      rethrow_if_fatal();
      const std::string where = found.file.empty() ? "" : found.file + ": ";
      source->condemn(asked, {status_of(error), where + error.what()});
      continue;
    }
    report.status = found.verified ? ModuleStatus::resolved : ModuleStatus::unverified;
    report.source = source->name();
    report.file = found.file;
    report.warnings = found.warnings;
    return {found.table, std::move(report)};
  }
}

}  // namespace symbolicate
