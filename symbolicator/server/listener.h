#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes/sink.h"

namespace symbolicate::server {

struct Request {
  std::string method{};
  std::string path{};  ///< Percent-decoded.
  std::string cors_request_headers{};
  std::string body{};
  /// Set if the body is over the limit (413) or cannot be read (400), and then not in `body`.
  int body_fault = 0;
};

struct Response {
  int status = 200;
  std::vector<std::pair<std::string, std::string>> headers{};
  std::string content_type = "application/json";
  std::uint64_t size = 0;
  std::function<void(Sink&)> write_body{};  ///< Writes exactly `size` bytes, at most once.
};

/// An HTTP server with cpp-httplib's defaults put right. It knows nothing of symbols.
class Listener {
 public:
  /// Called from many threads at once. It must not throw.
  using Handler = std::function<Response(const Request&)>;

  /// Binds, and so queues connections from now on. Throws Error if it cannot.
  Listener(const std::string& host, std::uint16_t port, std::uint64_t max_body_bytes,
           Handler handler);
  ~Listener();

  [[nodiscard]] int port() const;
  /// Serves until `should_stop`, which is polled on this thread, returns true.
  void run(const std::function<bool()>& should_stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace symbolicate::server
