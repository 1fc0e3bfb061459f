#pragma once

#include <map>
#include <string>

#include "model/call_tree.h"
#include "symbolicator/analyses/show/choice.h"

namespace symbolicate {

/// The machine code of one function of one build.
struct CodeStart {
  std::string debug_name{};
  std::string debug_id{};
  std::uint64_t start = 0;

  auto operator<=>(const CodeStart&) const = default;
};

/// The samples that ran a function's machine code, or the code that it was inlined into.
struct SampledCode {
  struct Place : Costs::Row {
    std::uint32_t line = 0;
  };
  ModuleId module{};
  std::size_t input = 0;   ///< Whose own symbols may hold the binary.
  std::uint64_t size = 0;  ///< 0 if unknown.
  std::map<std::uint64_t, Place> places{};
};

/// The sums that `show` prints for one function. A sample counts once in each.
struct CloseUp {
  Costs::Row cost{};
  std::map<std::string, double> callers{}, callees{};
  std::map<std::pair<std::string, std::uint32_t>, Costs::Row> lines{};
  std::map<CodeStart, SampledCode> code{};

  void add(const CloseUp& other);
};

/// The sampled functions of some profiles that match best.
struct CloseUps {
  Match match = Match::none;
  std::map<FunctionKey, CloseUp> functions{};
  double all = 0;
  Metric metric{};

  /// Throws Error if the metrics differ.
  void add(const CloseUps& other);
};

[[nodiscard]] CloseUps look_closely(const Profile& profile, std::size_t input,
                                    std::string_view metric, const FunctionChoice& choice);

}  // namespace symbolicate
