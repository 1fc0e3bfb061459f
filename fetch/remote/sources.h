#pragma once

#include <memory>
#include <optional>
#include <string>

#include "fetch/remote/http_client.h"
#include "fetch/remote/network.h"
#include "fetch/remote/store_layout.h"

namespace symbolicate {

/// What earlier runs have downloaded. `network` must have a cache.
[[nodiscard]] std::unique_ptr<SymbolSource> cache_source(std::shared_ptr<Network> network);

/// A server of symbol files.
[[nodiscard]] std::unique_ptr<SymbolSource> store_source(StoreKind kind, std::string url,
                                                         std::shared_ptr<HttpClient> client,
                                                         std::shared_ptr<Network> network);

/// A symbols zip, which is downloaded when the first module is asked for.
[[nodiscard]] std::unique_ptr<SymbolSource> remote_zip_source(std::string url,
                                                              std::shared_ptr<Network> network);

/// A server of the symbolication API.
[[nodiscard]] std::unique_ptr<SymbolSource> api_source(const std::string& url,
                                                       std::shared_ptr<Network> network);

struct DebuginfodServer {
  std::string url;
  std::shared_ptr<HttpClient> client;
};

/// The path of the debug file of `build_id`, from the cache or else the first server that has it.
[[nodiscard]] std::optional<std::string> fetch_debug_file(const std::string& build_id,
                                                          std::span<const DebuginfodServer> servers,
                                                          Network& network);

}  // namespace symbolicate
