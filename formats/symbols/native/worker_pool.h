#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "formats/symbols/native/protocol.h"
#include "formats/symbols/native/worker_process.h"

namespace symbolicate {

/// The few processes that read all native files of one Symbolicator. Any number of threads may use
/// it.
class WorkerPool {
  struct Member;

 public:
  /// There are at most `limit` processes, and each uses up to as many threads.
  WorkerPool(const Options& options, unsigned limit) : options_(options), limit_(limit) {}

  /// A place in one of the processes, where one table stays open until the seat is destroyed.
  class Seat {
   public:
    /// Takes an idle process, else a new one, else the least busy.
    explicit Seat(WorkerPool& pool);
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;
    ~Seat();

    /// As `WorkerProcess::ask`. It fills in the request's table and limits.
    std::vector<Warning> ask(protocol::Request request, const File& file,
                             const PartHandler& on_part) const;

   private:
    WorkerPool& pool_;
    Member* member_;
    std::uint64_t table_;
  };

 private:
  struct Member {
    explicit Member(const Options& options) : process(options) {}
    WorkerProcess process;
    std::atomic<unsigned> requests = 0;  ///< Being answered, or waiting their turn.
  };

  const Options& options_;
  unsigned limit_;
  std::mutex mutex_;
  std::deque<Member> members_;
  std::uint64_t tables_ = 0;
};

}  // namespace symbolicate
