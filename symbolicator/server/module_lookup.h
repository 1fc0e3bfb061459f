#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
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

/// Answers the questions of all requests. It remembers which table each search found, for as long
/// as the store keeps that open. A miss is not remembered: each request that needs a search makes
/// it in fresh sources. Any number of threads may use it.
class ModuleLookup {
 public:
  /// `session` lends its options and store. All three must outlive this.
  ModuleLookup(Session& session, const ServerOptions& options, const Offer& offer)
      : session_(session), options_(options), offer_(offer) {}

  /// An outcome for each question.
  [[nodiscard]] std::vector<Outcome> look_up(std::span<const Question> questions);
  /// Nothing if no source has the binary of this build. Throws Error if that is damaged.
  [[nodiscard]] std::optional<Disassembly> disassemble(const ModuleId& module, std::uint64_t start,
                                                       std::uint64_t size);
  [[nodiscard]] SymbolStore::Usage usage() { return session_.store->usage(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Sources;
  struct Opened {
    ModuleStatus status = ModuleStatus::missing;
    std::shared_ptr<Sources> sources{};  ///< A table that is not in the store needs them.
    std::shared_ptr<const SymbolTable> table{};
  };
  struct Remembered {
    ModuleStatus status = ModuleStatus::missing;
    std::weak_ptr<const SymbolTable> table{};
    std::string file{};
    FileStamp stamp{};  ///< Of `file` then, if that is on disk.
    Clock::time_point expires{};
  };
  using GetSources = std::function<std::shared_ptr<Sources>()>;
  using Search = std::function<Opened()>;

  Outcome look_up(const Question& question, const GetSources& sources);
  /// What is remembered; else the result of the search under way; else that of `search`.
  Opened get(const std::string& key, const Search& search);
  Opened search(const Question& question, const ModuleId& module, std::shared_ptr<Sources> sources,
                Symbols& symbols);
  void remember(const std::string& key, const Located& located);

  Session& session_;
  const ServerOptions& options_;
  const Offer& offer_;
  std::mutex report_mutex_;
  std::mutex mutex_;
  std::unordered_map<std::string, Remembered> found_;
  std::unordered_map<std::string, std::shared_future<Opened>> searches_;  ///< Those under way.
};

}  // namespace symbolicate::server
