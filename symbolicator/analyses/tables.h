#pragma once

#include <cstddef>

#include "model/call_tree.h"
#include "symbolicate/analysis.h"
#include "symbolicator/views/document.h"

// The parts of what `top` and `diff` say, for any kind of document.
namespace symbolicate {

/// The first `rows` by self time.
[[nodiscard]] Ranking rank(const Costs& costs, std::size_t rows);
void describe_ranking(Document& document, const Ranking& ranking, std::size_t rows);

/// One row for each kind of failure or warning, and none for notes.
void describe_grouped_warnings(Document& document, const Report& report);

}  // namespace symbolicate
