#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/file.h"
#include "symbolicate/options.h"
#include "symbolicate/report.h"

namespace symbolicate {

using PartHandler = std::function<void(std::string_view part)>;

/// The worker program that `options` name, else the one that was built or installed with this code.
/// Throws Error if there is none.
[[nodiscard]] std::string find_worker_program(const Options& options);

/// One worker. It is started when it is first needed, and again after it has crashed or hung.
class WorkerProcess {
 public:
  explicit WorkerProcess(const Options& options) : options_(options) {}
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess() { stop(); }

  /// Sends an encoded request about `file`, once those of other threads are answered, and returns
  /// the warnings. Throws Error if the worker fails, crashes or hangs.
  std::vector<Warning> ask(std::string_view request, const File& file, const PartHandler& on_part);
  /// Frees a table's memory, without waiting for other threads' answers.
  void close_table(std::uint64_t table);

 private:
  void start();
  /// Returns how the process ended, as `waitpid` tells it.
  int stop();
  void await_packet() const;

  const Options& options_;
  std::mutex turn_;     ///< Held from a request to the end of its answer.
  std::mutex sending_;  ///< Held to write to the socket, or to replace it.
  int socket_ = -1;
  pid_t pid_ = 0;
};

}  // namespace symbolicate
