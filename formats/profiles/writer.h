#pragma once

#include <string_view>

#include "base/bytes/sink.h"
#include "base/thread_budget.h"
#include "model/profile.h"
#include "model/rewriter.h"

namespace symbolicate {

struct WriteContext {
  std::string_view metric;  ///< What to weigh by, or to show first. Empty: the profile's default.
  const ProfileSymbols& symbols;
  ThreadBudget& budget;
  std::string_view title;  ///< The profile's name, for a person.
};

}  // namespace symbolicate
