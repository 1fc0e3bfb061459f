#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "fetch/symbol_source.h"
#include "symbolicate/error.h"

namespace symbolicate {

/// A server gave no answer, so nothing is known of what it has.
class Unreachable : public NetworkError {
 public:
  using NetworkError::NetworkError;
};

/// Whether `location` begins with "http://" or "https://".
[[nodiscard]] bool is_url(std::string_view location);
/// `url` as it may be shown: without credentials or query. What is no URL stays as it is.
[[nodiscard]] std::string public_url(std::string_view url);
/// Whether `location` is the URL of a symbols zip, and not of a store.
[[nodiscard]] bool is_zip_url(std::string_view location);

/// The cache, then the servers that the options name, in the order in which to try them.
/// Sets `context.fetch_debug_file` if one of them can serve it.
[[nodiscard]] SourceList remote_sources(SymbolContext& context);

/// Downloads an input into the run's scratch directory, and returns its path.
[[nodiscard]] std::string download_input(const std::string& url, const SymbolContext& context);

}  // namespace symbolicate
