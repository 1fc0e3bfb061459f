#include "fetch/remote/api_client.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/errors.h"
#include "fetch/remote/download.h"
#include "fetch/remote/remote.h"
#include "fetch/remote/url.h"

namespace symbolicate {
namespace {

struct Endpoint {
  const char* path;
  ApiVersion version;
};
/// The last is Snappy's.
constexpr std::array<Endpoint, 3> endpoints{
    {{"symbolicate/v5", ApiVersion::v5}, {"symbolicate/v4", ApiVersion::v4}, {"", ApiVersion::v4}}};

constexpr auto gathering_time = std::chrono::milliseconds(10);
constexpr std::size_t max_modules = 32;
constexpr unsigned max_requests_in_flight = 4;
constexpr std::uint64_t max_reply_bytes = std::uint64_t{256} << 20;

/// Mozilla's service refuses a whole request for one name with any other character. Other servers
/// may know such a module, so it is asked about alone.
bool may_share_a_request(const ApiQuestion& question) {
  return question.module->debug_name.find_first_not_of(
             "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _.+{}@<>~-") ==
         std::string::npos;
}

bool is_no_such_endpoint(long status) {
  return status == 404 || status == 405 || status == 410 || status == 501;
}

}  // namespace

ApiClient::ApiClient(const std::string& url, const Options& options)
    : base_url_(remove_path_suffix(remove_path_suffix(url, "/symbolicate/v5"), "/symbolicate/v4")),
      http_(options) {}

ApiAnswer ApiClient::ask(const ApiQuestion& question) {
  Ticket ticket{question};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&ticket);
  changed_.wait_for(lock, gathering_time, [&] { return ticket.is_taken; });
  changed_.wait(lock,
                [&] { return ticket.is_taken || requests_in_flight_ < max_requests_in_flight; });

  if (!ticket.is_taken) {
    const auto batch = take_batch(ticket);
    std::vector<ApiQuestion> questions(batch.size());
    std::ranges::transform(batch, questions.begin(), &Ticket::question);
    std::vector<ApiAnswer> answers;
    std::exception_ptr failure;
    ++requests_in_flight_;
    lock.unlock();
    try {
      answers = answer(questions);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --requests_in_flight_;
    for (std::size_t i = 0; i < batch.size(); ++i) {
      batch[i]->failure = failure;
      batch[i]->answer = failure ? Miss{} : std::move(answers[i]);
    }
    changed_.notify_all();
  }

  changed_.wait(lock, [&] { return ticket.answer.has_value(); });
  if (ticket.failure) {
    std::rethrow_exception(ticket.failure);
  }
  return std::move(*ticket.answer);
}

std::vector<ApiClient::Ticket*> ApiClient::take_batch(Ticket& first) {
  std::vector<Ticket*> batch{&first};
  std::size_t addresses = first.question.addresses.size();
  first.is_taken = true;
  for (Ticket* other : waiting_) {
    const std::size_t more = other->question.addresses.size();
    if (!other->is_taken && batch.size() < max_modules && addresses + more <= max_addresses &&
        may_share_a_request(first.question) && may_share_a_request(other->question)) {
      other->is_taken = true;
      addresses += more;
      batch.push_back(other);
    }
  }
  waiting_.remove_if([](const Ticket* ticket) { return ticket->is_taken; });
  return batch;
}

std::vector<ApiAnswer> ApiClient::answer(std::span<const ApiQuestion> questions) {
  Outcome outcome = post_to_any_endpoint(questions);
  if (auto* answers = std::get_if<std::vector<ApiAnswer>>(&outcome)) {
    return std::move(*answers);
  }
  if (questions.size() == 1 || has_no_api_) {
    return std::vector<ApiAnswer>(questions.size(), std::get<Miss>(outcome));
  }
  // One module may be to blame: halving finds it, and the others get their answers.
  auto answers = answer(questions.first(questions.size() / 2));
  std::ranges::move(answer(questions.subspan(questions.size() / 2)), std::back_inserter(answers));
  return answers;
}

ApiClient::Outcome ApiClient::post_to_any_endpoint(std::span<const ApiQuestion> questions) {
  long status = 0;
  if (const std::size_t known = endpoint_; known != undecided) {
    return post(known, questions, status);
  }
  std::optional<Outcome> refusal;
  for (std::size_t endpoint = 0; endpoint < endpoints.size() && !has_no_api_; ++endpoint) {
    Outcome outcome = post(endpoint, questions, status);
    if (!std::holds_alternative<Miss>(outcome)) {
      // After a refusal, this may be a server of both versions that dislikes only this request.
      endpoint_ = refusal ? endpoint_.load() : endpoint;
      return outcome;
    }
    if (status == 400) {  // Snappy's answer to a v5 request, at any path.
      refusal = refusal ? refusal : outcome;
    } else if (!is_no_such_endpoint(status)) {
      return refusal.value_or(outcome);
    }
  }
  if (refusal) {
    return *refusal;
  }
  has_no_api_ = true;
  return Miss{ModuleStatus::unreachable, "no symbolication API answers at this URL"};
}

ApiClient::Outcome ApiClient::post(std::size_t endpoint, std::span<const ApiQuestion> questions,
                                   long& status) {
  const auto [path, version] = endpoints[endpoint];
  const std::string request = write_api_request(version, questions);
  std::optional<std::vector<ApiAnswer>> answers;
  std::string refusal;
  const auto read = [&, version = version](const HttpReply& reply) {
    try {
      const json::Document body(
          read_all(*unpack(stream_of(File::open_regular(reply.path)), max_reply_bytes)));
      if (body.cut_at()) {
        throw Error("it is cut short");
      }
      refusal = api_refusal(body.root());
      if (reply.status == 200 && refusal.empty()) {
        answers = read_api_reply(version, body.root(), questions);
      }
    } catch (const Error& error) {
      rethrow_if_fatal();
      if (reply.status == 200) {
        throw Unreachable(std::string("the answer cannot be used: ") + error.what());
      }
    }
  };

  status = 0;
  try {
    Scratch scratch;
    status = http_.send({.url = join_url(base_url_, path), .json = request}, scratch, read).status;
  } catch (const Error& error) {
    rethrow_if_fatal();
    return Miss{ModuleStatus::unreachable, error.what()};
  }
  if (answers) {
    return std::move(*answers);
  }
  Miss miss = status == 200 ? Miss{ModuleStatus::missing, "refused"} : miss_of_status(status);
  miss.status = status == 200 || status == 400 ? miss.status : ModuleStatus::unreachable;
  miss.reason += refusal.empty() ? "" : ": " + refusal;
  return miss;
}

}  // namespace symbolicate
