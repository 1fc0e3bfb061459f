#pragma once

#include <span>
#include <string>

#include "model/call_tree.h"
#include "symbolicate/analysis.h"
#include "symbolicator/views/document.h"

// The parts of what `top`, `diff` and the HTML report say, for any kind of document.
namespace symbolicate {

/// The first `rows` by self time.
[[nodiscard]] Ranking rank(const Costs& costs, std::size_t rows);
void describe_ranking(Document& document, const Ranking& ranking, std::size_t rows);

/// Failures and warnings, if there are any.
void describe_warnings(Document& document, const Report& report);
void describe_warnings(Document& document, std::span<const ProfileReport> profiles);
/// One row for each kind of failure or warning, and none for notes.
void describe_grouped_warnings(Document& document, const Report& report);
/// Each module's coverage, and why it is not better.
void describe_modules(Document& document, const Report& report);

}  // namespace symbolicate
