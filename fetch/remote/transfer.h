#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/bytes/file.h"
#include "base/errors.h"
#include "symbolicate/options.h"

namespace symbolicate {

/// What a server sent is damaged or too large: no fault of the network's or of our disk's.
class BadBody : public Error {
 public:
  using Error::Error;
};

/// Runs `step`, any Error in which is the body's fault.
template <typename Step>
decltype(auto) blaming_body(const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    rethrow_if_fatal();
    throw BadBody(error.what());
  }
}

inline constexpr std::string_view proxy_wants_credentials =
    "HTTP 407: the proxy's credentials are missing or wrong; put them in https_proxy or http_proxy";

struct HttpRequest {
  std::string url{};
  std::string activity{};    ///< What `Options::progress` is told; empty for nothing.
  std::string_view json{};   ///< If there is any, the request is a POST.
  std::string known_etag{};  ///< Asks for a 304 if the file still has this tag.
  bool as_symsrv = false;    ///< Some Microsoft stores answer only to Microsoft's own client.
};

/// How one attempt at a request ended.
struct Transfer {
  enum class Fault {
    none,
    no_connection,  ///< Refused, or the name is unknown.
    silence,        ///< No answer in time.
    broken,         ///< The connection ended before the answer did.
    stalled,        ///< The answer began, and then nothing came in time.
    untrusted,      ///< TLS failed, or the URL cannot be used.
    misdirected,    ///< A redirect that must not be followed.
  };
  Fault fault = Fault::none;
  std::string problem{};  ///< The fault in words, without any part of the URL.
  long status = 0;
  std::string etag{};
  std::string content_encoding{};
  std::chrono::seconds retry_after{};
  /// False if only the closing of the connection marked the end, which a fault looks just like.
  bool is_framed = false;
};

/// A libcurl handle, with the connections that it keeps open. For one thread at a time.
class Connection {
 public:
  Connection();

  /// Writes the body, as it was sent, to `body`. `should_stop` is polled, and may throw.
  /// Throws `BadBody` if it is too large, and Error if the file cannot be written.
  [[nodiscard]] Transfer transfer(const HttpRequest& request, const File& body,
                                  const Options& options, const std::function<void()>& should_stop);

 private:
  std::shared_ptr<void> curl_;
};

}  // namespace symbolicate
