#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "symbolicate/symbolicator.h"

namespace symbolicate {

/// Where a server that has begun to listen can be reached.
struct ServerAddress {
  std::string url{};            ///< The base URL of the API, secret path included.
  std::string profiler_link{};  ///< Opens the profile in the Firefox Profiler; empty without one.
};

struct ServerOptions {
  /// A profile or a zip of them, to offer to the Firefox Profiler; or empty.
  std::string profile{};
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;  ///< 0: any free one.
  /// The path under which everything is served, "/" for none. Empty: a random, secret one.
  std::string base_path{};
  std::uint64_t max_request_bytes = std::uint64_t{16} << 20;
  /// What the symbol tables that stay open between requests may cost.
  std::uint64_t max_open_bytes = std::uint64_t{2} << 30;

  /// Called once, on the thread that called `serve`.
  std::function<void(const ServerAddress&)> on_ready{};
  /// Called after each search for a module's symbols, from any thread, never from two at once.
  std::function<void(const ModuleReport&)> on_search{};

  SourceAccess source{};  ///< Where `/source/v1` may read.
};

/// Answers the symbolication API, v5 and v4, from the symbolicator's sources, until its
/// `Options::cancelled` returns true; then returns. Throws `Error` if it cannot start.
SYMBOLICATE_API void serve(const Symbolicator& symbolicator, const ServerOptions& options);

}  // namespace symbolicate
