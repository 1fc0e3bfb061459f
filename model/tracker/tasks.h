#pragma once

#include <optional>
#include <unordered_map>

#include "model/recording.h"
#include "model/tracker/events.h"

namespace symbolicate {

/// Says which row of the profile each pid and tid stands for now.
class Tasks {
 public:
  explicit Tasks(Recording& recording) : recording_(recording) {}

  /// The process is made if there is none.
  ProcessIndex process(event::Id pid);
  /// Likewise. A new thread is called "Thread TID", and is the main one if its tid is its pid.
  ThreadIndex thread(event::Task task);
  /// Nothing for a tid that has not been seen.
  [[nodiscard]] std::optional<event::Task> task_of(event::Id tid) const;

  /// A new row, even if the id has one.
  ProcessIndex start_process(event::Id pid, std::string_view name);
  ThreadIndex start_thread(event::Task task);
  void name_thread(event::Task task, std::string_view name);

 private:
  Recording& recording_;
  std::unordered_map<event::Id, ProcessIndex> processes_;
  std::unordered_map<event::Id, ThreadIndex> threads_;
  IndexedVector<ProcessIndex, event::Id> pids_;
};

}  // namespace symbolicate
