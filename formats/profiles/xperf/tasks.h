#pragma once

#include <unordered_map>

#include "formats/profiles/xperf/dump.h"
#include "model/recording.h"

namespace symbolicate::xperf {

/// Follows the processes and threads of a dump, whose ids are used again once they end.
class Tasks {
 public:
  Tasks(Recording& recording, const Dump& dump) : recording_(recording), dump_(dump) {}

  /// Takes in a row, if it is about a process or a thread.
  void add(const Row& row);
  ProcessIndex process_of(const Row& row);
  ThreadIndex thread_of(const Row& row);

 private:
  struct ProcessState {
    ProcessIndex index{};
    bool has_started = false;
    bool has_ended = false;
    bool has_main = false;
  };

  void start_thread(const Row& row);
  void name_thread(const Row& row);

  Recording& recording_;
  const Dump& dump_;
  std::unordered_map<std::int64_t, ProcessState> processes_;
  std::unordered_map<std::uint64_t, ThreadIndex> threads_;
};

}  // namespace symbolicate::xperf
