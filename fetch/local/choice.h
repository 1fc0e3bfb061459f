#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fetch/local/candidate.h"
#include "fetch/symbol_source.h"

namespace symbolicate {

/// Chooses one module's symbols among the files of one source, and never guesses between builds.
class Choice {
 public:
  Choice(const Wanted& wanted, const SymbolContext& context) : wanted_(wanted), context_(context) {}

  /// Takes files that are meant for the module, of whatever build.
  void consider(Candidates candidates);
  /// Whether no further file could be better.
  [[nodiscard]] bool is_settled() const { return best_ && best_->fulfils(wanted_.need); }
  /// Nothing if no file was a symbol file of the module.
  [[nodiscard]] std::optional<SearchResult> finish();

 private:
  /// Why a file is of another build, if its place in a store says so.
  [[nodiscard]] std::optional<Miss> refuse_by_place(const Candidate& candidate) const;
  /// Whether opening the file will either prove it or refuse it.
  [[nodiscard]] bool is_decided_by_id(const Candidate& candidate) const;
  void open(const std::shared_ptr<const Candidate>& candidate);
  void note(const Candidate& candidate, Miss miss);
  void choose_without_proof();
  [[nodiscard]] bool are_one_build(const Candidate& a, const Candidate& b) const;

  const Wanted& wanted_;
  const SymbolContext& context_;
  std::optional<Found> best_;
  std::vector<Miss> misses_;
  Candidates unproven_;  ///< Usable only if the module has no id, or that is to be ignored.
  Candidates refused_;   ///< Opened, and found to be of another build.
  std::set<std::string> seen_paths_;
  std::set<std::shared_ptr<const Candidate>> seen_;
};

}  // namespace symbolicate
