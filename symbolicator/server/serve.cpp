#include <array>

#include "base/errors.h"
#include "base/os/environment.h"
#include "base/text.h"
#include "fetch/remote/remote.h"
#include "symbolicate/server.h"
#include "symbolicator/server/routes.h"

namespace symbolicate {
namespace {

std::string secret_path() {
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuv";
  std::array<unsigned char, 39> random{};  // For 195 bits.
  fill_with_random_bytes(random);
  std::string path = "/";
  for (const unsigned char byte : random) {
    path += digits[byte % digits.size()];
  }
  return path;
}

/// With a slash before each component, and none at the end.
std::string normal_base_path(std::string_view given) {
  std::string path;
  while (!given.empty()) {
    const auto component = take_until(given, '/');
    if (component == "." || component == ".." || percent_encode(component) != component) {
      throw UsageError(
          "the option `base_path` (--base-path) takes only letters, digits and \"-._~\" between "
          "its slashes");
    }
    path.append(component.empty() ? "" : "/").append(component);
  }
  return path;
}

/// A server that listens on every address is told of by the one that is sure to work.
std::string host_in_url(const std::string& host) {
  if (host == "0.0.0.0") {
    return "127.0.0.1";
  }
  return contains(host, ":") ? "[" + (host == "::" ? "::1" : host) + "]" : host;
}

/// Every search has fresh sources, and must not download a whole zip again.
Options with_zips_downloaded(Session& session) {
  Options options = session.options;
  for (std::string& location : options.symbols) {
    if (is_zip_url(location) && !options.offline) {
      location = with_context(public_url(location),
                              [&] { return download_input(location, session.context); });
    }
  }
  return options;
}

}  // namespace

void serve(const Symbolicator& symbolicator, const ServerOptions& options) {
  if (options.host.empty()) {  // To the system that means every address.
    throw UsageError("the option `host` (--host) must not be empty");
  }
  const std::string base_path =
      options.base_path.empty() ? secret_path() : normal_base_path(options.base_path);
  const SourceFinder sources(options.source);
  Session start(symbolicator);
  const server::Offer offer(symbolicator, start, options.profile);
  Options of_requests = with_zips_downloaded(start);
  of_requests.max_open_bytes = options.max_open_bytes;
  Session session(start.store, of_requests);
  server::ModuleLookup modules(session, options, offer);
  const server::Routes routes{base_path, options.max_request_bytes, offer, modules, sources};
  server::Listener listener(options.host, options.port, options.max_request_bytes, routes);

  ServerAddress address{"http://" + host_in_url(options.host) + ":" +
                        std::to_string(listener.port()) + base_path};
  if (offer.file() != nullptr) {
    address.profiler_link = "https://profiler.firefox.com/from-url/" +
                            percent_encode(address.url + std::string(routes.profile_path())) +
                            "/?symbolServer=" + percent_encode(address.url);
  }
  if (options.on_ready) {
    options.on_ready(address);
  }
  listener.run([&] { return session.options.cancelled && session.options.cancelled(); });
}

}  // namespace symbolicate
