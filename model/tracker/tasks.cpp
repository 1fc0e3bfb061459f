#include "model/tracker/tasks.h"

#include <string>

namespace symbolicate {

ProcessIndex Tasks::process(event::Id pid) {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? found->second : start_process(pid, "");
}

ThreadIndex Tasks::thread(event::Task task) {
  const auto found = threads_.find(task.tid);
  const bool is_current = found != threads_.end() &&
                          recording_.profile.threads[found->second].process == process(task.pid);
  return is_current ? found->second : start_thread(task);
}

std::optional<event::Task> Tasks::task_of(event::Id tid) const {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) {
    return std::nullopt;
  }
  return event::Task{pids_[recording_.profile.threads[found->second].process], tid};
}

ProcessIndex Tasks::start_process(event::Id pid, std::string_view name) {
  const ProcessIndex process = recording_.add_process(name, std::to_string(pid));
  pids_.resize(recording_.profile.processes.size());
  pids_[process] = pid;
  return processes_[pid] = process;
}

ThreadIndex Tasks::start_thread(event::Task task) {
  const std::string tid = std::to_string(task.tid);
  const ThreadIndex thread = recording_.add_thread(process(task.pid), "Thread " + tid, tid);
  recording_.profile.threads[thread].is_main = task.pid == task.tid;
  return threads_[task.tid] = thread;
}

void Tasks::name_thread(event::Task task, std::string_view name) {
  const ThreadIndex index = thread(task);
  Thread& named = recording_.profile.threads[index];
  if (name.empty() || named.name == name) {
    return;
  }
  named.name = name;
  std::string& process_name = recording_.profile.processes[named.process].name;
  if (task.pid == task.tid || process_name.empty()) {
    process_name = name;
  }
}

}  // namespace symbolicate
