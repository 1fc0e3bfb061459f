#pragma once

#include <string_view>

#include "symbolicate/analysis.h"
#include "symbolicate/options.h"

namespace symbolicate {

/// Sets the field called `name` from text, for callers in other languages. A list grows by `value`.
/// Throws UsageError for an unknown name, or a value that the field cannot take.
void set_by_name(Options& options, std::string_view name, std::string_view value);
void set_by_name(Job& job, std::string_view name, std::string_view value);
void set_by_name(TopJob& job, std::string_view name, std::string_view value);
void set_by_name(DiffJob& job, std::string_view name, std::string_view value);
void set_by_name(CheckJob& job, std::string_view name, std::string_view value);
void set_by_name(ShowJob& job, std::string_view name, std::string_view value);

}  // namespace symbolicate
