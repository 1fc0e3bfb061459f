#pragma once

#include "symbolicator/analyses/diff/verdict.h"

// The parts of what `diff` says, for any kind of document. Each table has at most `rows` rows.
namespace symbolicate {

/// "+12.5%", "×80" or "new".
[[nodiscard]] std::string relative_change(const Change& change);

void describe_causes(Document& document, const Comparison& comparison, std::size_t rows);
/// The path of each cause, and what grew below it.
void describe_paths(Document& document, const Comparison& comparison, std::size_t rows);
/// If there are too many, those that changed come first.
void describe_pages(Document& document, const Comparison& comparison, std::size_t rows);
/// The functions whose self or total time rose significantly, page by page.
void describe_page_rises(Document& document, const Comparison& comparison, std::size_t rows);
/// The largest rises and falls, and the functions that are new or gone.
void describe_changes(Document& document, const std::vector<FunctionChange>& functions,
                      std::size_t rows);
void describe_method(Document& document, const Comparison& comparison);

}  // namespace symbolicate
