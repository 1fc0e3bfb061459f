#pragma once

#include <httplib.h>

#include <chrono>
#include <ctime>
#include <functional>
#include <utility>

// What differs among cpp-httplib's releases, from 0.11 to 0.43. It has no version number to test.
namespace symbolicate::server {

/// `void`, and later `bool`.
using EnqueueResult = decltype(std::declval<httplib::TaskQueue>().enqueue({}));

/// The functions that only some releases ask of a stream.
class StreamOfAnyRelease : public httplib::Stream {
 public:
  [[nodiscard]] virtual bool is_writable() const = 0;  // NOLINT(modernize-use-override)
  [[nodiscard]] virtual bool wait_readable() const = 0;
  [[nodiscard]] virtual bool wait_writable() const = 0;
  [[nodiscard]] virtual time_t duration() const = 0;
};

/// Waits for as long as the stream's time-out.
[[nodiscard]] bool becomes_readable(const auto& stream) {
  if constexpr (requires { stream.wait_readable(); }) {
    return stream.wait_readable();
  } else {
    return stream.is_readable();
  }
}

[[nodiscard]] bool becomes_writable(const auto& stream) {
  if constexpr (requires { stream.wait_writable(); }) {
    return stream.wait_writable();
  } else {
    return stream.is_writable();
  }
}

/// Calls `use` with a stream over the socket.
bool with_stream(auto socket, time_t read_microseconds, time_t write_seconds,
                 const std::function<bool(httplib::Stream&)>& use) {
  using httplib::detail::process_client_socket;
  if constexpr (requires { process_client_socket(socket, 0, 0, 0, 0, use); }) {
    return process_client_socket(socket, 0, read_microseconds, write_seconds, 0, use);
  } else {
    return process_client_socket(socket, 0, read_microseconds, write_seconds, 0, 0,
                                 std::chrono::steady_clock::now(), use);
  }
}

class ServerOfAnyRelease : public httplib::Server {
 protected:
  /// Reads one request and answers it. Later releases also take both ends' addresses.
  bool serve_request(auto& stream, bool is_last, bool& is_closed, const auto& after_header) {
    if constexpr (requires { process_request(stream, is_last, is_closed, after_header); }) {
      return process_request(stream, is_last, is_closed, after_header);
    } else {
      return process_request(stream, "", 0, "", 0, is_last, is_closed, after_header);
    }
  }
};

}  // namespace symbolicate::server
