#pragma once

#include <string_view>

#include "base/bytes/sink.h"
#include "base/thread_budget.h"
#include "model/profile.h"
#include "model/rewriter.h"
#include "symbolicate/job.h"

namespace symbolicate {

struct WriteContext {
  const Job& job;
  const ProfileSymbols& symbols;
  ThreadBudget& budget;
  std::string_view title;  ///< The profile's name, for a person.
};

}  // namespace symbolicate
