#pragma once

#include <functional>
#include <span>
#include <vector>

#include "formats/profiles/perf_data/survey.h"

namespace symbolicate::perf_data {

/// Reads `records` again, and gives each observation to `observe` after just those changes that
/// precede it have gone to `apply`. `changes` rise; `observations` are as in `Survey`.
///
/// Between two changes the order does not matter, so nearly all pass straight through. Only one
/// that a processor wrote ahead of the others is held, until they have caught up.
void replay(Records& records, std::span<const Order> changes, std::vector<Order> observations,
            const std::function<void(std::size_t change)>& apply,
            const std::function<void(const Record&)>& observe);

}  // namespace symbolicate::perf_data
