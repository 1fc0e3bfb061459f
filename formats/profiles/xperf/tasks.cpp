#include "formats/profiles/xperf/tasks.h"

#include "base/scan.h"

namespace symbolicate::xperf {

void Tasks::add(const Row& row) {
  switch (row.event) {
    case Event::process_end:
      processes_[row.process().pid].has_ended = true;
      return;
    case Event::process_start:
      if (const auto old = processes_.find(row.process().pid);
          old != processes_.end() && (old->second.has_ended || old->second.has_started)) {
        processes_.erase(old);
      }
      process_of(row);
      processes_[row.process().pid].has_started = true;
      return;
    case Event::thread_start:
      return start_thread(row);
    case Event::thread_name:
      return name_thread(row);
    default:
      return;
  }
}

ProcessIndex Tasks::process_of(const Row& row) {
  const auto [name, pid] = row.process();
  ProcessIndex& process = processes_[pid].index;
  if (!process) {
    process = recording_.add_process(dump_.decoded(name), std::to_string(pid));
  }
  return process;
}

ThreadIndex Tasks::thread_of(const Row& row) {
  const std::uint64_t tid = row.number(Column::thread);
  const ProcessIndex process = process_of(row);
  ThreadIndex& thread = threads_[tid];
  if (!thread || recording_.profile.threads[thread].process != process) {
    thread = recording_.add_thread(process, "Thread " + std::to_string(tid), std::to_string(tid));
  }
  return thread;
}

/// A thread that starts in its program's own executable, and is the first to, is the main one.
void Tasks::start_thread(const Row& row) {
  const auto old = threads_.find(row.number(Column::thread));
  if (old != threads_.end() && row.name == "T-Start") {
    threads_.erase(old);
  }
  Thread& thread = recording_.profile.threads[thread_of(row)];
  std::string_view entry = row.text(Column::function);
  const auto [name, pid] = row.process();
  if (equals_ignoring_case(take_until(entry, '!'), name) &&
      !std::exchange(processes_[pid].has_main, true)) {
    thread.is_main = true;
  }
}

void Tasks::name_thread(const Row& row) {
  std::string_view name = row.text(Column::thread_name);
  if (consume_prefix(name, "\"")) {
    consume_suffix(name, "\"");
  }
  if (!name.empty()) {
    recording_.profile.threads[thread_of(row)].name = dump_.decoded(name);
  }
}

}  // namespace symbolicate::xperf
