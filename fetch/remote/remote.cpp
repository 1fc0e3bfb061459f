#include "fetch/remote/remote.h"

#include "base/text.h"
#include "fetch/remote/download.h"
#include "fetch/remote/sources.h"

namespace symbolicate {
namespace {

const std::string& checked_url(const std::string& url, const std::string& option) {
  if (!is_url(url)) {
    // Not quoted, since what is no URL to us may still hold a password.
    throw UsageError("the option " + option + " takes a URL that begins with http:// or https://");
  }
  return url;
}

}  // namespace

SourceList remote_sources(SymbolContext& context) {
  const Options& options = context.options;
  const auto network = std::make_shared<Network>(context);
  SourceList sources;
  const auto add_store = [&](StoreKind kind, const std::string& url) {
    auto client = std::make_shared<HttpClient>(options);
    sources.push_back(store_source(kind, url, client, network));
    return client;
  };

  if (network->cache) {
    sources.push_back(cache_source(network));
  }
  for (const auto& location : options.symbols) {
    if (is_zip_url(location)) {
      sources.push_back(remote_zip_source(location, network));
    } else if (is_url(location)) {
      add_store(StoreKind::breakpad, location);
    }
  }
  for (const auto& url : options.symsrv) {
    add_store(StoreKind::symsrv, checked_url(url, "`symsrv` (--symsrv)"));
  }
  std::vector<DebuginfodServer> debuginfod;
  debuginfod.reserve(options.debuginfod.size());
  for (const auto& url : options.debuginfod) {
    debuginfod.push_back(
        {url, add_store(StoreKind::debuginfod, checked_url(url, "`debuginfod` (--debuginfod)"))});
  }
  for (const auto& url : options.servers) {
    sources.push_back(api_source(checked_url(url, "`servers` (--server)"), network));
  }

  if (network->cache || !debuginfod.empty()) {
    context.fetch_debug_file = [network, debuginfod](const std::string& build_id) {
      return fetch_debug_file(build_id, debuginfod, *network);
    };
  }
  return sources;
}

std::string download_input(const std::string& url, const SymbolContext& context) {
  HttpClient client(context.options);
  const HttpReply reply = client.send(
      {.url = url, .activity = std::string(base_name(public_url(url)))}, context.scratch);
  if (reply.status != 200) {
    throw Error(miss_of_status(reply.status).reason);
  }
  return reply.path;
}

}  // namespace symbolicate
