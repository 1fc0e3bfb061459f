#pragma once

#include <memory>

#include "base/bytes/stream.h"
#include "base/thread_budget.h"

namespace symbolicate {

/// `source`, which must outlive the result, with its next piece read on a spare thread while the
/// last is used: one core inflates, and another parses.
[[nodiscard]] std::unique_ptr<Stream> read_ahead(Stream& source, ThreadBudget& budget);

}  // namespace symbolicate
