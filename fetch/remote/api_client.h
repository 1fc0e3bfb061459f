#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include "fetch/remote/api_messages.h"
#include "fetch/remote/http_client.h"

namespace symbolicate {

/// Asks one server of the symbolication API. Questions that threads put at about the same time
/// travel in one request.
class ApiClient {
 public:
  /// In one request; about 300 KB, which the usual proxies let through.
  static constexpr std::size_t max_addresses = 20000;

  ApiClient(const std::string& url, const Options& options);

  /// Blocks until the server has answered about at most `max_addresses`, or failed to.
  [[nodiscard]] ApiAnswer ask(const ApiQuestion& question);

 private:
  struct Ticket {
    ApiQuestion question;
    bool is_taken = false;
    std::optional<ApiAnswer> answer{};
    std::exception_ptr failure{};
  };
  /// A request that the server understood, or why not.
  using Outcome = std::variant<std::vector<ApiAnswer>, Miss>;

  std::vector<Ticket*> take_batch(Ticket& first);
  std::vector<ApiAnswer> answer(std::span<const ApiQuestion> questions);
  Outcome post_to_any_endpoint(std::span<const ApiQuestion> questions);
  Outcome post(std::size_t endpoint, std::span<const ApiQuestion> questions, long& status);

  static constexpr std::size_t undecided = ~std::size_t{0};

  std::string base_url_;
  HttpClient http_;
  std::atomic<std::size_t> endpoint_ = undecided;  ///< The one that has answered.
  std::atomic<bool> has_no_api_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Ticket*> waiting_;
  unsigned requests_in_flight_ = 0;
};

}  // namespace symbolicate
