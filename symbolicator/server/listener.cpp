#include "symbolicator/server/listener.h"

#include <algorithm>
#include <future>

#include "base/errors.h"
#include "base/os/sockets.h"
#include "base/text.h"
#include "symbolicator/server/limited_server.h"
#include "symbolicator/server/thread_pool.h"

namespace symbolicate::server {
namespace {

/// An open connection holds a thread, even while it is idle.
constexpr std::size_t max_connections = 256;
/// So much of a body past the limit is read and dropped: a client that is cut off while it sends
/// never sees the reason.
constexpr std::uint64_t max_dropped_bytes = std::uint64_t{64} << 20;

class ConnectionQueue final : public httplib::TaskQueue {
 public:
  EnqueueResult enqueue(std::function<void()> serve_connection) override {
    threads_.add([serve = std::move(serve_connection)] {
      try {
        serve();
      } catch (const std::exception&) {  // Out of memory: that client goes without an answer.
      }
    });
    return static_cast<EnqueueResult>(true);
  }
  void shutdown() override {}

 private:
  ThreadPool threads_{max_connections};
};

class SocketSink final : public Sink {
 public:
  explicit SocketSink(httplib::DataSink& socket) : socket_(socket) {}

 private:
  void consume(Buffer& chunk) override {
    if (!socket_.write(chunk.data(), chunk.size())) {
      throw Error("the client has gone");
    }
  }
  httplib::DataSink& socket_;
};

/// Through a provider, since cpp-httplib packs a plain body with Brotli at 0.4 MB/s.
void send(Response response, bool then_close, httplib::Response& out) {
  out.status = response.status;
  out.headers.insert(response.headers.begin(), response.headers.end());
  if (then_close) {
    out.set_header("Connection", "close");
  }
  if (response.size == 0) {
    return;
  }
  const auto provide = [write_body = std::move(response.write_body), then_close](
                           std::size_t /*offset*/, std::size_t /*size*/,
                           httplib::DataSink& socket) {
    try {
      SocketSink sink(socket);
      write_body(sink);
      sink.finish();
      return !then_close;  // Failing is the only way to have the connection closed.
    } catch (const std::exception&) {
      return false;
    }
  };
  out.set_content_provider(response.size, response.content_type, provide);
}

Request request_of(const httplib::Request& in) {
  return {in.method, in.path, in.get_header_value("Access-Control-Request-Headers")};
}

/// Counts for itself, as cpp-httplib's limit misses chunked and gzipped bodies.
/// False if some of the body is left unread.
bool read_body(const httplib::Request& in, const httplib::ContentReader& reader,
               std::uint64_t limit, Request& request) {
  const auto is_far_past = [&](std::uint64_t size) {
    return size > limit && size - limit > max_dropped_bytes;
  };
  std::uint64_t size = parse_decimal(in.get_header_value("Content-Length")).value_or(0);
  std::uint64_t received = 0;
  const auto receive = [&](const char* data, std::size_t count) {
    size = std::max(size, received += count);
    request.body.append(data, size <= limit ? count : 0);
    return !is_far_past(size);
  };
  const bool has_body = size > 0 || in.has_header("Transfer-Encoding");
  const bool is_read = !has_body || (!is_far_past(size) && reader(receive));
  request.body_fault = size > limit ? 413 : is_read ? 0 : 400;
  return is_read;
}

/// cpp-httplib's constructor has the whole process ignore SIGPIPE, which is not ours to decide.
std::unique_ptr<httplib::Server> make_server(std::uint64_t max_body_bytes) {
  const std::uint64_t max_sent = max_body_bytes + std::min(2 * max_dropped_bytes, ~max_body_bytes);
  std::unique_ptr<httplib::Server> server;
  keeping_signal_handlers([&] { server = std::make_unique<LimitedServer>(max_sent); });
  return server;
}

}  // namespace

struct Listener::State {
  std::unique_ptr<httplib::Server> server;
  std::optional<SocketId> socket;  ///< Ours to close until the server has run.
  int port = 0;
};

Listener::Listener(const std::string& host, std::uint16_t port, std::uint64_t max_body_bytes,
                   Handler handler)
    : state_(std::make_unique<State>()) {
  state_->server = make_server(max_body_bytes);
  httplib::Server& server = *state_->server;
  server.new_task_queue = [] { return new ConnectionQueue; };
  server.set_tcp_nodelay(true);
  server.set_socket_options([this](socket_t socket) {
    allow_quick_restart(state_->socket.emplace(static_cast<SocketId>(socket)));
  });

  server.set_pre_routing_handler([handler](const httplib::Request& in, httplib::Response& out) {
    // The library would act on these by itself: it trusts ranges, and parses forms.
    auto& editable = const_cast<httplib::Request&>(in);
    editable.ranges.clear();
    editable.headers.erase("Content-Type");
    if (in.method == "POST") {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    const bool has_body = in.has_header("Transfer-Encoding") ||
                          parse_decimal(in.get_header_value("Content-Length")) > 0U;
    send(handler(request_of(in)), has_body, out);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post("[^]*", [handler = std::move(handler), max_body_bytes](
                          const httplib::Request& in, httplib::Response& out,
                          const httplib::ContentReader& reader) {
    Request request = request_of(in);
    const bool is_read = read_body(in, reader, max_body_bytes, request);
    send(handler(request), !is_read, out);
  });
  server.set_exception_handler([](const httplib::Request&, httplib::Response& out,
                                  const std::exception_ptr&) { out.status = 500; });

  const std::error_code error = error_of_binding([&] {
    state_->port = port == 0 ? server.bind_to_any_port(host) : port;
    return port == 0 ? state_->port >= 0 : server.bind_to_port(host, port);
  });
  if (error) {
    throw_system_error("cannot listen on " + host + " port " + std::to_string(port), error,
                       ErrorKind::machine);
  }
  lengthen_backlog(*state_->socket);  // The library's backlog of 5 drops connections under load.
}

Listener::~Listener() {
  if (state_->socket) {
    close_socket(*state_->socket);
  }
}

int Listener::port() const { return state_->port; }

void Listener::run(const std::function<bool()>& should_stop) {
  httplib::Server& server = *state_->server;
  auto served = std::async(std::launch::async, [&] {
    survive_closed_connections();
    return server.listen_after_bind();
  });
  state_->socket.reset();
  bool is_stopping = false;
  while (served.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (!is_stopping && server.is_running() && should_stop()) {
      is_stopping = true;
      server.stop();
    }
  }
  if (!served.get()) {
    throw MachineError("the server can accept no more connections");
  }
}

}  // namespace symbolicate::server
