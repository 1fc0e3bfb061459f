#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "symbolicate/server.h"
#include "symbolicator/server/offer.h"
#include "symbolicator/session.h"

namespace symbolicate::server {

struct Question {
  ModuleId module;                         ///< In normal form.
  std::vector<std::uint64_t> addresses{};  ///< Rising and distinct.
};

struct Outcome {
  ModuleStatus status = ModuleStatus::missing;
  Symbols symbols{};

  [[nodiscard]] bool is_found() const {
    return status == ModuleStatus::resolved || status == ModuleStatus::unverified;
  }
};

/// The symbol tables that stay open between requests, within a budget, the least recently used
/// going first. A miss is not kept: each request that needs a search makes it in fresh sources.
/// Any number of threads may use it.
class Shelf {
 public:
  /// `session` lends its options and threads. All three must outlive the shelf.
  Shelf(Session& session, const ServerOptions& options, const Offer& offer)
      : session_(session), options_(options), offer_(offer) {}

  /// An outcome for each question.
  [[nodiscard]] std::vector<Outcome> look_up(std::span<const Question> questions);

  struct Usage {
    std::size_t tables = 0;
    std::uint64_t bytes = 0;
  };
  [[nodiscard]] Usage usage();

 private:
  using Clock = std::chrono::steady_clock;
  class Sources;
  struct Opened {
    ModuleStatus status = ModuleStatus::missing;
    std::shared_ptr<const SymbolTable> table{};  ///< Keeps alive what it was opened with.
    std::string file{};
    std::string stamp{};  ///< Of `file` then, if that is on disk.
  };
  struct Entry {
    Opened opened;
    Clock::time_point last_used;
    Clock::time_point expires;
  };
  using Search = std::function<Opened()>;

  Outcome look_up(const Question& question, const std::function<Sources&()>& sources);
  /// What is on the shelf; else the result of the search under way; else that of `search`.
  Opened get(const std::string& key, const Search& search);
  Opened search(const Question& question, const ModuleId& module, Sources& sources,
                Symbols& symbols);
  /// Puts `opened` in the place of what `key` has, if it is a table that the budget can hold.
  void shelve(const std::string& key, const Opened& opened);

  Session& session_;
  const ServerOptions& options_;
  const Offer& offer_;
  std::mutex report_mutex_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<std::string, std::shared_future<Opened>> searches_;  ///< Those under way.
  std::uint64_t bytes_ = 0;
};

}  // namespace symbolicate::server
