#include "fetch/local/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "fetch/local/android.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

/// "a; b; c; and 4 more".
std::string list_briefly(const std::vector<std::string>& items, std::string_view separator) {
  constexpr std::size_t most = 3;
  std::string text;
  for (std::size_t i = 0; i < items.size() && i <= most; ++i) {
    text += i == 0 ? "" : separator;
    text += i < most ? items[i] : fmt::format("and {} more", items.size() - most);
  }
  return text;
}

/// The miss that says most, with the reasons of all of its kind.
Miss sum_up(const std::vector<Miss>& misses) {
  for (const auto status : {ModuleStatus::ambiguous, ModuleStatus::corrupt, ModuleStatus::mismatch,
                            ModuleStatus::missing}) {
    std::vector<std::string> reasons;
    for (const Miss& miss : misses) {
      if (miss.status == status && (reasons.empty() || reasons.back() != miss.reason)) {
        reasons.push_back(miss.reason);
      }
    }
    if (!reasons.empty()) {
      return {status, list_briefly(reasons, "; ")};
    }
  }
  return misses.front();
}

bool is_filed_by_debug_id(const Candidate& candidate) { return candidate.filed_under.size() > 32; }

Miss ambiguity(const Candidates& builds, const ModuleId& module) {
  std::vector<std::string> names;
  std::set<std::string_view> abis;
  for (const auto& build : builds) {
    names.push_back(build->in_apk ? std::string(build->file.location) : build->file.name);
    abis.insert(abi_in_path(build->file.name));
  }
  const bool is_named = !module.debug_name.empty();
  const char* const remedy =
      abis.size() > 1 ? (is_named ? "choose with the option `abi` (--abi)"
                                  : "choose with a debug id (--id) or the option `abi` (--abi)")
      : is_named
          ? "name only the right one in the option `symbols` (--symbols), or set `abi` (--abi)"
          : "choose with a debug id (--id)";
  return {ModuleStatus::ambiguous,
          fmt::format("no id decides between {}: {}", list_briefly(names, ", "), remedy)};
}

}  // namespace

void Choice::consider(Candidates candidates) {
  std::erase_if(candidates, [&](const auto& candidate) {
    const std::string& path = candidate->file.path;
    return path.empty() ? !seen_.insert(candidate).second : !seen_paths_.insert(path).second;
  });
  if (candidates.size() > 1) {
    const ExpectedAbi expected(wanted_, context_.options);
    std::ranges::stable_sort(candidates, {}, [&](const auto& candidate) {
      return std::pair(!expected.admits(abi_in_path(candidate->file.name)),
                       wanted_.need == Need::binary ? -candidate->rank() : candidate->rank());
    });
  }

  for (const auto& candidate : candidates) {
    if (is_settled()) {
      return;
    }
    auto refusal = refuse_by_place(*candidate);
    if (refusal && !context_.options.ignore_id) {
      misses_.push_back(std::move(*refusal));
    } else if (!refusal && is_decided_by_id(*candidate)) {
      open(candidate);
    } else {
      unproven_.push_back(candidate);
    }
  }
}

std::optional<SearchResult> Choice::finish() {
  // A PDB has no code id that could be refused, but its binary has.
  std::erase_if(unproven_, [&](const auto& candidate) {
    return std::ranges::any_of(
        refused_, [&](const auto& other) { return are_one_build(*other, *candidate); });
  });
  if (!best_ && !unproven_.empty()) {
    choose_without_proof();
  }
  if (best_) {
    return *best_;
  }
  return misses_.empty() ? std::nullopt : std::optional<SearchResult>(sum_up(misses_));
}

std::optional<Miss> Choice::refuse_by_place(const Candidate& candidate) const {
  const auto& module = wanted_.module;
  const auto id = is_filed_by_debug_id(candidate) ? module.debug_id : to_upper(module.code_id);
  if (candidate.filed_under.empty() || id.empty() || id == candidate.filed_under) {
    return std::nullopt;
  }
  return Miss{ModuleStatus::mismatch,
              fmt::format("has id {}, wanted {}", candidate.filed_under, id)};
}

bool Choice::is_decided_by_id(const Candidate& candidate) const {
  const ModuleId& module = wanted_.module;
  const bool is_strict = !context_.options.ignore_id;
  if (!module.debug_id.empty() && is_strict) {
    return true;
  }
  if (module.debug_id.empty() && module.code_id.empty()) {
    return false;
  }
  return std::ranges::any_of(candidate.modules(context_), [&](const ModuleId& found) {
    const Identity identity = compare_identity(module, found);
    return identity == Identity::same || (identity == Identity::different && is_strict);
  });
}

void Choice::open(const std::shared_ptr<const Candidate>& candidate) {
  auto result = open_symbol_file(candidate->file, wanted_.module, context_, wanted_.need);
  if (auto* miss = std::get_if<Miss>(&result)) {
    if (miss->status == ModuleStatus::mismatch) {
      refused_.push_back(candidate);
    }
    note(*candidate, std::move(*miss));
  } else if (auto& found = std::get<Found>(result); !best_ || found.fulfils(wanted_.need)) {
    best_ = std::move(found);
  }
}

void Choice::note(const Candidate& candidate, Miss miss) {
  // Any file may share a program's name, but one that is called a symbol file must be one.
  if (miss.status == ModuleStatus::missing && (candidate.rank() < 2 || candidate.in_apk)) {
    miss.status = ModuleStatus::corrupt;
  }
  if (!contains(miss.reason, candidate.file.name)) {
    miss.reason = candidate.file.name + ": " + miss.reason;
  }
  misses_.push_back(std::move(miss));
}

void Choice::choose_without_proof() {
  if (auto miss = keep_plausible(unproven_, wanted_, context_)) {
    misses_.push_back(std::move(*miss));
    return;
  }
  Candidates builds;
  for (const auto& candidate : unproven_) {
    // An unreadable library of another ABI still counts: it may be the one that ran.
    const bool is_build = unproven_.size() == 1 || is_filed_by_debug_id(*candidate) ||
                          !abi_in_path(candidate->file.name).empty() ||
                          !candidate->modules(context_).empty();
    if (is_build && std::ranges::none_of(builds, [&](const auto& build) {
          return are_one_build(*build, *candidate);
        })) {
      builds.push_back(candidate);
    }
  }
  if (builds.size() > 1) {
    misses_.push_back(ambiguity(builds, wanted_.module));
    return;
  }
  for (const auto& candidate : unproven_) {
    if (!is_settled()) {
      open(candidate);
    }
  }
  if (auto doubt =
          best_ ? doubt_architecture(wanted_.module, best_->table->info().id) : std::nullopt) {
    best_->warnings.push_back(std::move(*doubt));
  }
}

bool Choice::are_one_build(const Candidate& a, const Candidate& b) const {
  const auto ids_of = [&](const Candidate& candidate) {
    if (is_filed_by_debug_id(candidate)) {
      return std::vector{candidate.filed_under};
    }
    std::vector<std::string> ids;
    for (const ModuleId& module : candidate.modules(context_)) {
      ids.push_back(module.debug_id);
    }
    std::erase(ids, "");
    return ids;
  };
  const auto of_a = ids_of(a);
  return std::ranges::find_first_of(of_a, ids_of(b)) != of_a.end();
}

}  // namespace symbolicate
