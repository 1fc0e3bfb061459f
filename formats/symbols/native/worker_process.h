#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/file.h"
#include "base/os/process.h"
#include "formats/symbols/native/packets.h"
#include "symbolicate/options.h"
#include "symbolicate/report.h"

namespace symbolicate {

using PartHandler = std::function<void(std::string_view part)>;

/// The worker program that `options` name, else the one that was built or installed with this code.
/// Throws MachineError if there is none.
[[nodiscard]] std::string find_worker_program(const Options& options);

/// One worker. It is started when it is first needed, and again after it has crashed or hung.
class WorkerProcess {
 public:
  explicit WorkerProcess(const Options& options) : options_(options) {}
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  /// Sends an encoded request about `file`, once those of other threads are answered, and returns
  /// the warnings. Throws Error if the worker fails, crashes or hangs on the file, and
  /// MachineError if it cannot do its work at all.
  std::vector<Warning> ask(std::string_view request, const File& file, const PartHandler& on_part);
  /// Frees a table's memory, without waiting for other threads' answers.
  void close_table(std::uint64_t table);

 private:
  void start();
  ProcessEnd stop();
  /// False if the worker has gone. Stops it if that or `on_part` throws.
  bool receive_answer(Packet& last, const PartHandler& on_part);
  bool receive(Packet& packet) const;

  const Options& options_;
  std::mutex turn_;     ///< Held from a request to the end of its answer.
  std::mutex sending_;  ///< Held to write to the process, or to replace it.
  std::optional<ChildProcess> process_;
};

}  // namespace symbolicate
