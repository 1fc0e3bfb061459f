#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "fetch/symbol_source.h"

namespace symbolicate {

/// Whether `location` begins with "http://" or "https://".
[[nodiscard]] bool is_url(std::string_view location);
/// `url` as it may be shown: without credentials.
[[nodiscard]] std::string public_url(std::string_view url);

/// The cache, then the servers that the options name, in the order in which to try them.
/// Sets `context.fetch_debug_file` if one of them can serve it.
[[nodiscard]] SourceList remote_sources(SymbolContext& context);

/// Downloads an input into the run's scratch directory, and returns its path.
[[nodiscard]] std::string download_input(const std::string& url, const SymbolContext& context);

}  // namespace symbolicate
