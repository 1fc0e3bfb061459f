#include "symbolicator/server/limited_server.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/sockets.h"

namespace symbolicate::server {
namespace {

constexpr std::size_t max_requests_per_connection = 1000;
constexpr std::uint64_t max_header_bytes = std::uint64_t{64} << 10;
constexpr std::chrono::seconds idle_time(2);
/// A request may take this long, and longer for as long as it comes at the least rate.
constexpr std::chrono::seconds request_time(10);
constexpr std::uint64_t least_bytes_per_second = std::uint64_t{16} << 10;
constexpr time_t poll_microseconds = 200'000;
constexpr time_t write_silence_seconds = 30;

/// One client's connection, whose reads fail once its request is past a limit.
class LimitedStream final : public StreamOfAnyRelease {
 public:
  LimitedStream(httplib::Stream& socket, std::function<bool()> is_serving)
      : socket_(socket), is_serving_(std::move(is_serving)) {}

  /// False if none begins.
  bool await_request() {
    const auto deadline = Clock::now() + idle_time;
    const bool begins = !is_spent_ && (!unread_.empty() || receive(deadline));
    began_ = Clock::now();
    taken_ = 0;
    max_taken_ = max_header_bytes;
    return begins;
  }
  void allow_more(std::uint64_t bytes) { max_taken_ += std::min(bytes, ~max_taken_); }

  ssize_t read(char* into, std::size_t size) override {
    const auto deadline =
        began_ + request_time + std::chrono::seconds(taken_ / least_bytes_per_second);
    is_spent_ = is_spent_ || taken_ >= max_taken_ || (unread_.empty() && !receive(deadline));
    if (is_spent_) {
      return -1;
    }
    const std::size_t count = unread_.copy(into, size);
    unread_.remove_prefix(count);
    taken_ += count;
    return static_cast<ssize_t>(count);
  }

  [[nodiscard]] bool is_readable() const override {
    return !unread_.empty() || socket_.is_readable();
  }
  [[nodiscard]] bool wait_readable() const override {
    return !unread_.empty() || becomes_readable(socket_);
  }
  [[nodiscard]] bool is_writable() const override { return becomes_writable(socket_); }
  [[nodiscard]] bool wait_writable() const override { return becomes_writable(socket_); }
  [[nodiscard]] time_t duration() const override { return 0; }  // Only clients ask.
  ssize_t write(const char* bytes, std::size_t size) override { return socket_.write(bytes, size); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override {
    socket_.get_remote_ip_and_port(ip, port);
  }
  void get_local_ip_and_port(std::string& ip, int& port) const override {
    socket_.get_local_ip_and_port(ip, port);
  }
  [[nodiscard]] socket_t socket() const override { return socket_.socket(); }

 private:
  using Clock = std::chrono::steady_clock;

  bool receive(Clock::time_point deadline) {
    while (is_serving_() && Clock::now() < deadline) {
      if (becomes_readable(socket_)) {
        const ssize_t count = socket_.read(buffer_.data(), buffer_.size());
        unread_ = {buffer_.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
        return count > 0;
      }
    }
    return false;
  }

  httplib::Stream& socket_;
  std::function<bool()> is_serving_;
  /// Larger than the socket stream's own, which is then bypassed and can hide no bytes from a poll.
  std::vector<char> buffer_ = std::vector<char>(std::size_t{16} << 10);
  std::string_view unread_;
  Clock::time_point began_;
  std::uint64_t taken_ = 0;
  std::uint64_t max_taken_ = 0;
  bool is_spent_ = false;
};

}  // namespace

LimitedServer::LimitedServer(std::uint64_t max_body_bytes) : max_body_bytes_(max_body_bytes) {
  // Clients are told of these.
  set_keep_alive_max_count(max_requests_per_connection);
  set_keep_alive_timeout(idle_time.count());
  set_write_timeout(write_silence_seconds);
  set_payload_max_length(std::numeric_limits<std::size_t>::max());  // We count for ourselves.
}

bool LimitedServer::process_and_close_socket(socket_t socket) {
  const auto close = [](const socket_t* done) { close_socket(static_cast<SocketId>(*done)); };
  const std::unique_ptr<const socket_t, decltype(close)> closer(&socket, close);
  const auto serve = [this](httplib::Stream& plain) {
    LimitedStream stream(plain, [this] { return svr_sock_ != INVALID_SOCKET; });
    const auto after_header = [&](httplib::Request&) { stream.allow_more(max_body_bytes_); };
    bool is_closed = false;
    for (std::size_t left = max_requests_per_connection;
         left > 0 && !is_closed && stream.await_request(); --left) {
      if (!serve_request(stream, left == 1, is_closed, after_header)) {
        return false;
      }
    }
    return true;
  };
  return with_stream(socket, poll_microseconds, write_silence_seconds, serve);
}

}  // namespace symbolicate::server
