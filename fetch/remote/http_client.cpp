#include "fetch/remote/http_client.h"

#include <algorithm>
#include <array>
#include <optional>
#include <thread>

#include "base/bytes/inflate.h"
#include "base/errors.h"
#include "fetch/remote/remote.h"

namespace symbolicate {
namespace {

using namespace std::chrono_literals;
using Fault = Transfer::Fault;

constexpr auto first_backoff = 250ms;
constexpr auto max_retry_after = 30s;
constexpr unsigned max_failures_in_a_row = 12;

bool is_temporary(long status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501);
}

unsigned attempts_worth_making(const Transfer& transfer) {
  switch (transfer.fault) {
    case Fault::none:
      return transfer.retry_after > max_retry_after ? 1 : 5;
    case Fault::no_connection:
    case Fault::broken:
      return 3;
    default:
      return 1;
  }
}

/// Whether the fault says that the server is not there, rather than that it has a bad file.
bool is_absence(Fault fault) {
  return fault == Fault::no_connection || fault == Fault::silence || fault == Fault::untrusted;
}

HttpReply decode(const Transfer& transfer, const std::string& path, Scratch& scratch,
                 const Options& options) {
  HttpReply reply{transfer.status, path, transfer.etag, transfer.is_framed};
  const auto& encoding = transfer.content_encoding;
  if (encoding == "gzip" || encoding == "x-gzip") {
    unpack_body(reply, scratch, options);
  } else if (reply.status == 200 && !encoding.empty() && encoding != "identity") {
    throw BadBody("the answer has the Content-Encoding " + encoding + ", which was not asked for");
  }
  return reply;
}

}  // namespace

void unpack_body(HttpReply& reply, Scratch& scratch, const Options& options) {
  File file = File::open_regular(reply.path);
  std::array<char, 2> magic{};
  if (!is_gzip({magic.data(), file.read_at(0, magic)})) {
    return;
  }
  const auto content =
      blaming_body([&] { return unpack(stream_of(std::move(file)), options.max_unpacked_bytes); });
  remove_path(reply.path);
  reply.path = scratch.new_path();
  const File unpacked = File::create(reply.path);
  for (Buffer part; blaming_body([&] { return read_more(*content, part); }); part.resize(0)) {
    unpacked.write(part.view());
  }
  if (content->was_cut()) {
    throw BadBody("the gzip stream is cut short");
  }
  reply.is_whole = true;
}

HttpReply HttpClient::send(const HttpRequest& request, Scratch& scratch,
                           const std::function<void(const HttpReply&)>& check) {
  if (options_.offline) {
    throw Unreachable("not asked, because of the option `offline` (--offline)");
  }
  std::unique_lock lock(mutex_);
  const auto answers_before = answers_;
  lock.unlock();

  for (unsigned attempts = 1;; ++attempts) {
    const std::string path = scratch.new_path();
    Transfer transfer = attempt(request, path);
    if (transfer.fault == Fault::none) {
      try {
        if (is_temporary(transfer.status)) {
          throw Unreachable("HTTP " + std::to_string(transfer.status));
        }
        HttpReply reply = decode(transfer, path, scratch, options_);
        if (check) {
          check(reply);
        }
        lock.lock();
        ++answers_;
        failures_in_a_row_ = 0;
        return reply;
      } catch (const Unreachable& error) {
        transfer.problem = error.what();
      }
    }
    remove_path(path);

    lock.lock();
    // After one request has waited in vain, the others get one attempt each until one succeeds:
    // a file that always fails costs no other its turn, and a failing server costs its waits once.
    if (failures_in_a_row_ > 0 || attempts >= attempts_worth_making(transfer)) {
      const bool is_absent = is_absence(transfer.fault) && answers_ == answers_before;
      if (++failures_in_a_row_ >= max_failures_in_a_row || is_absent) {
        cause_of_death_ = transfer.problem;
      }
      throw Unreachable(transfer.problem);
    }
    lock.unlock();
    pause(std::max<std::chrono::milliseconds>(first_backoff * (1 << (attempts - 1)),
                                              transfer.retry_after));
  }
}

Transfer HttpClient::attempt(const HttpRequest& request, const std::string& path) {
  std::optional<Connection> connection;
  {
    std::unique_lock lock(mutex_);
    connection_returned_.wait(lock, [&] { return busy_ < max_connections; });
    if (idle_.empty()) {
      idle_.emplace_back();
    }
    connection = std::move(idle_.back());
    idle_.pop_back();
    ++busy_;
  }
  const auto give_back = [this](Connection* lent) {
    const std::scoped_lock lock(mutex_);
    --busy_;
    connection_returned_.notify_one();
    idle_.push_back(std::move(*lent));
  };
  const std::unique_ptr<Connection, decltype(give_back)> loan(&*connection, give_back);
  check_worth_waiting();
  return loan->transfer(request, File::create(path), options_, [this] { check_worth_waiting(); });
}

void HttpClient::check_worth_waiting() {
  if (options_.cancelled && options_.cancelled()) {
    throw Cancelled();
  }
  const std::scoped_lock lock(mutex_);
  if (!cause_of_death_.empty()) {
    throw Unreachable(cause_of_death_);
  }
}

void HttpClient::pause(std::chrono::milliseconds duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < end) {
    check_worth_waiting();
    std::this_thread::sleep_for(25ms);
  }
}

}  // namespace symbolicate
