#include "fetch/remote/transfer.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <exception>
#include <map>
#include <new>

#include "base/bytes/stream.h"
#include "base/errors.h"
#include "base/os/environment.h"
#include "base/os/proxy.h"
#include "base/text.h"
#include "fetch/remote/libcurl.h"
#include "symbolicate/symbolicator.h"

namespace symbolicate {
namespace {

using Clock = std::chrono::steady_clock;
using Fault = Transfer::Fault;

constexpr long max_connect_seconds = 10;
constexpr long max_redirects = 10;
constexpr long either_protocol = CURLPROTO_HTTP | CURLPROTO_HTTPS;

long status_of(CURL* curl) {
  long status = 0;
  libcurl().easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

/// What libcurl's callbacks see. No exception may pass through its C frames.
struct Receiver {
  CURL* curl;
  const HttpRequest& request;
  const File& body;
  const Options& options;
  const std::function<void()>& should_stop;
  curl_off_t received = 0;
  curl_off_t moved = 0;
  Clock::time_point last_moved = Clock::now();
  std::exception_ptr failure{};
  std::map<std::string, std::string> headers{};  ///< Of the last response, by lower-case name.

  template <typename Step>
  bool guarded(const Step& step) noexcept {
    try {
      return step();
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  }

  bool add_header(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      headers.clear();  // Those were a proxy's, or a redirect's.
    } else if (contains(line, ":")) {
      std::string name = to_lower(take_until(line, ':'));
      headers.try_emplace(std::move(name), trim(line));
    }
    return true;
  }

  bool write(std::string_view bytes) {
    curl_off_t promised = 0;
    libcurl().easy_getinfo(curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &promised);
    received += static_cast<curl_off_t>(bytes.size());
    const auto size = static_cast<std::uint64_t>(std::max(received, promised));
    blaming_body([&] { check_unpacked_size(size, options.max_unpacked_bytes); });
    body.write(bytes);
    return true;
  }

  /// False once the server has been silent for too long.
  bool watch(curl_off_t total, curl_off_t downloaded, curl_off_t uploaded) {
    should_stop();
    if (downloaded + uploaded == moved) {
      return Clock::now() - last_moved < std::chrono::seconds(options.network_timeout_seconds);
    }
    moved = downloaded + uploaded;
    last_moved = Clock::now();
    if (options.progress && !request.activity.empty() && status_of(curl) == 200) {
      options.progress({request.activity, static_cast<std::uint64_t>(downloaded),
                        static_cast<std::uint64_t>(total)});
    }
    return true;
  }
};

std::size_t on_data(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  auto& receiver = *static_cast<Receiver*>(state);
  return receiver.guarded([&] { return receiver.write({data, size}); }) ? size : 0;
}

std::size_t on_header(char* line, std::size_t /*one*/, std::size_t size, void* state) {
  auto& receiver = *static_cast<Receiver*>(state);
  return receiver.guarded([&] { return receiver.add_header({line, size}); }) ? size : 0;
}

int on_progress(void* state, curl_off_t total, curl_off_t downloaded, curl_off_t /*to_upload*/,
                curl_off_t uploaded) {
  auto& receiver = *static_cast<Receiver*>(state);
  return receiver.guarded([&] { return receiver.watch(total, downloaded, uploaded); }) ? 0 : 1;
}

using HeaderList = std::unique_ptr<curl_slist, decltype(Libcurl::slist_free_all)>;

HeaderList headers_of(const HttpRequest& request) {
  // Asked for by hand, so that libcurl does not decode: it takes a cut gzip stream for whole.
  curl_slist* list = libcurl().slist_append(nullptr, "Accept-Encoding: gzip");
  const std::string agent = request.as_symsrv ? "Microsoft-Symbol-Server/6.3.0.0 " : "";
  list = libcurl().slist_append(
      list, ("User-Agent: " + agent + "symbolicate/" + std::string(version())).c_str());
  if (!request.json.empty()) {
    list = libcurl().slist_append(list, "Content-Type: application/json");
  }
  if (!request.known_etag.empty()) {
    list = libcurl().slist_append(list, ("If-None-Match: " + request.known_etag).c_str());
  }
  return {list, libcurl().slist_free_all};
}

void configure(CURL* curl, const HttpRequest& request, const Options& options) {
  libcurl().easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  libcurl().easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  libcurl().easy_setopt(curl, CURLOPT_PROTOCOLS, either_protocol);
  libcurl().easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  libcurl().easy_setopt(curl, CURLOPT_MAXREDIRS, max_redirects);
  libcurl().easy_setopt(curl, CURLOPT_POSTREDIR, long{CURL_REDIR_POST_301 | CURL_REDIR_POST_302});
  const bool is_secure = equals_ignoring_case(request.url.substr(0, 6), "https:");
  libcurl().easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS,
                        is_secure ? long{CURLPROTO_HTTPS} : either_protocol);
  libcurl().easy_setopt(curl, CURLOPT_CONNECTTIMEOUT,
                        std::min<long>(max_connect_seconds, options.network_timeout_seconds));
  if (const auto proxy = system_proxy(request.url)) {
    libcurl().easy_setopt(curl, CURLOPT_PROXY, proxy->c_str());
  }
  // Only Windows asks whether a certificate is revoked, and a private authority may never answer.
  libcurl().easy_setopt(curl, CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
  // The curl program reads these; its library does not.
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const auto bundle = environment_variable(variable); bundle && !bundle->empty()) {
      libcurl().easy_setopt(curl, CURLOPT_CAINFO, bundle->c_str());
    }
  }
  if (!request.json.empty()) {
    libcurl().easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                          static_cast<curl_off_t>(request.json.size()));
    libcurl().easy_setopt(curl, CURLOPT_POSTFIELDS, request.json.data());
  }
}

/// In our own words, as a rule: libcurl's details can quote the URL.
Transfer failed_transfer(CURL* curl, CURLcode code, const char* details, const Options& options) {
  long proxy_status = 0;
  libcurl().easy_getinfo(curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
  if (proxy_status == 407) {
    return {Fault::untrusted, std::string(proxy_wants_credentials)};
  }
  if (proxy_status >= 300) {
    return {Fault::no_connection,
            "the proxy would not connect: HTTP " + std::to_string(proxy_status)};
  }
  const long status = status_of(curl);
  const auto waited = std::to_string(options.network_timeout_seconds) +
                      " s, the option `network_timeout_seconds` (--network-timeout)";
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
      return {Fault::no_connection, libcurl().easy_strerror(code)};
    case CURLE_OPERATION_TIMEDOUT:
      return {Fault::silence, "timed out while connecting"};
    case CURLE_ABORTED_BY_CALLBACK:
      return status == 200 ? Transfer{Fault::stalled, "the download stalled for " + waited}
                           : Transfer{Fault::silence, "no answer within " + waited};
    case CURLE_PARTIAL_FILE:
      return {Fault::broken, "the download was cut short"};
    case CURLE_PEER_FAILED_VERIFICATION:
      return {Fault::untrusted, std::string("its certificate is not trusted: ") + details};
    case CURLE_SSL_CACERT_BADFILE:
      return {Fault::untrusted, details};
    case CURLE_TOO_MANY_REDIRECTS:
      return {Fault::misdirected, "too many redirects"};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return status != 0 ? Transfer{Fault::misdirected, "redirected to an unsafe or invalid URL"}
                         : Transfer{Fault::untrusted, libcurl().easy_strerror(code)};
    case CURLE_SSL_CONNECT_ERROR:
      return {Fault::no_connection, "the TLS handshake failed"};
    default:
      return {Fault::broken, libcurl().easy_strerror(code)};
  }
}

/// libcurl reports what this machine lacks as a server that cannot be reached.
void throw_if_machine_fault(CURLcode code, std::string_view details) {
  constexpr unsigned descriptors_to_connect = 3;  // The resolver's pair, and one file or socket.
  if (code == CURLE_OUT_OF_MEMORY) {
    throw std::bad_alloc();
  }
  if (code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST ||
      code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_SSL_CACERT_BADFILE) {
    require_spare_descriptors("cannot make a connection", descriptors_to_connect);
  }
  if (contains(details, "thread failed to start")) {
    throw_system_error("cannot start a thread to look a host up",
                       std::make_error_code(std::errc::resource_unavailable_try_again));
  }
}

Transfer finished_transfer(CURL* curl, std::map<std::string, std::string>& headers) {
  curl_off_t length = -1;
  // libcurl reads a date as well, but knows this header only since 7.66.
  auto retry_after = static_cast<curl_off_t>(
      std::min<std::uint64_t>(parse_decimal(headers["retry-after"]).value_or(0), INT_MAX));
  long protocol = 0;
  libcurl().easy_getinfo(curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
  libcurl().easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
  libcurl().easy_getinfo(curl, CURLINFO_HTTP_VERSION, &protocol);
  return {.status = status_of(curl),
          .etag = headers["etag"],
          .content_encoding = to_lower(headers["content-encoding"]),
          .retry_after = std::chrono::seconds(retry_after),
          .is_framed = length >= 0 || protocol >= CURL_HTTP_VERSION_2_0 ||
                       contains(to_lower(headers["transfer-encoding"]), "chunked")};
}

}  // namespace

Connection::Connection() : curl_(libcurl().easy_init(), libcurl().easy_cleanup) {
  if (!curl_) {
    throw std::bad_alloc();
  }
}

Transfer Connection::transfer(const HttpRequest& request, const File& body, const Options& options,
                              const std::function<void()>& should_stop) {
  CURL* curl = curl_.get();
  Receiver receiver{curl, request, body, options, should_stop};
  const HeaderList headers = headers_of(request);
  std::array<char, CURL_ERROR_SIZE> details{};
  configure(curl, request, options);
  libcurl().easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  libcurl().easy_setopt(curl, CURLOPT_ERRORBUFFER, details.data());
  libcurl().easy_setopt(curl, CURLOPT_BUFFERSIZE, 256L << 10);
  libcurl().easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
  libcurl().easy_setopt(curl, CURLOPT_WRITEDATA, &receiver);
  libcurl().easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
  libcurl().easy_setopt(curl, CURLOPT_HEADERDATA, &receiver);
  libcurl().easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  libcurl().easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
  libcurl().easy_setopt(curl, CURLOPT_XFERINFODATA, &receiver);

  const CURLcode code = libcurl().easy_perform(curl);
  Transfer result = code == CURLE_OK ? finished_transfer(curl, receiver.headers)
                                     : failed_transfer(curl, code, details.data(), options);
  libcurl().easy_reset(curl);  // Forgets the pointers into this frame, and keeps the connections.
  if (receiver.failure) {
    std::rethrow_exception(receiver.failure);
  }
  throw_if_machine_fault(code, details.data());
  return result;
}

}  // namespace symbolicate
