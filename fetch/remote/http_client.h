#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/bytes/scratch.h"
#include "fetch/remote/transfer.h"

namespace symbolicate {

/// A server's last word on a request: any status that trying again would not change.
struct HttpReply {
  long status = 0;
  std::string path{};  ///< The body, without its `Content-Encoding`.
  std::string etag{};
  bool is_whole = false;  ///< A length, chunks or a gzip trailer prove that nothing is missing.
};

/// Talks to one server for one run: a bounded number of connections, retries with backoff, and
/// giving up on a dead server once for all requests. Any number of threads may use it.
class HttpClient {
 public:
  static constexpr unsigned max_connections = 8;

  explicit HttpClient(const Options& options) : options_(options) {}

  /// Puts the body in `scratch`. `check`, if given, sees each reply, and has it asked for again by
  /// throwing `Unreachable`. Throws `Unreachable` if no attempt succeeds, `BadBody`, and Error if
  /// the body cannot be stored.
  [[nodiscard]] HttpReply send(const HttpRequest& request, Scratch& scratch,
                               const std::function<void(const HttpReply&)>& check = {});

 private:
  Transfer attempt(const HttpRequest& request, const std::string& path);
  /// Throws if the run is cancelled or the server has been given up on.
  void check_worth_waiting();
  void pause(std::chrono::milliseconds duration);

  const Options& options_;
  std::mutex mutex_;
  std::condition_variable connection_returned_;
  std::vector<Connection> idle_;
  unsigned busy_ = 0;
  std::uint64_t answers_ = 0;
  unsigned failures_in_a_row_ = 0;
  std::string cause_of_death_;
};

/// Inflates the body if it is gzip. Throws `BadBody` if that is damaged or cut short.
void unpack_body(HttpReply& reply, Scratch& scratch, const Options& options);

}  // namespace symbolicate
