#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/channel.h"

namespace symbolicate {

/// What ends the file names of programs on this system.
[[nodiscard]] std::string_view program_suffix();

struct ProcessEnd {
  std::optional<int> exit_code;  ///< If it ended by its own choice.
  bool was_killed = false;       ///< From outside, as by a system that is short of memory.
  std::string description;       ///< "exit code 2", "Segmentation fault".
};

/// A program that shares nothing with us but a channel: no other file, no blocked signal, and none
/// of the signals of our terminal.
class ChildProcess {
 public:
  /// Throws MachineError if it cannot be started.
  ChildProcess(const std::string& program, const std::string& argument);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { stop(); }

  [[nodiscard]] const Channel& channel() const { return *channel_; }
  /// Kills it unless it has ended, and says how it did. A thread that waits on the channel wakes.
  ProcessEnd stop();

 private:
  std::optional<Channel> channel_;
  std::intptr_t handle_ = 0;
};

/// For a program whose crashes are expected: they leave no core file, and show no dialog.
void crash_quietly();

}  // namespace symbolicate
