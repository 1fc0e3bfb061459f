#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/function_key.h"
#include "symbolicator/transforms/pattern.h"

namespace symbolicate {

/// How well a function answers to what the user typed. A greater one is better.
enum class Match : std::uint8_t { none, pattern, without_parameters, whole };

class FunctionChoice {
 public:
  explicit FunctionChoice(std::string wanted);

  /// `recorded` is its name as the profile has it.
  [[nodiscard]] Match match(const FunctionKey& key, std::string_view recorded) const;
  /// Throws UsageError unless there is one of `found`, which come with their total weights.
  /// `coverage` is that of the profiles, which may explain why there is none.
  void require_one(const std::map<FunctionKey, double>& found, double coverage) const;

 private:
  std::string wanted_;
  Pattern pattern_;  ///< Empty if `wanted_` is no regular expression, as many names are not.
};

}  // namespace symbolicate
