#include "formats/profiles/perf/tasks.h"

#include "base/scan.h"

namespace symbolicate::perf {

bool Tasks::add_record(std::string_view record) {
  consume_prefix(record, "PERF_RECORD_");
  if (consume_prefix(record, "MMAP2") || consume_prefix(record, "MMAP")) {
    return add_mapping(record);
  }
  if (consume_prefix(record, "COMM")) {
    return add_command(record);
  }
  if (consume_prefix(record, "FORK(")) {
    return add_fork(record);
  }
  if (consume_prefix(record, "LOST")) {
    lost_events_ += parse_decimal(take_last_word(record)).value_or(0);
  }
  return true;
}

ThreadIndex Tasks::thread_of(const Header& header) {
  // A lone number is the tid. Unless a record told us its process, it stands for one.
  const auto known = threads_.find(header.tid);
  const auto known_pid = known == threads_.end()
                             ? header.tid
                             : pids_[recording_.profile.threads[known->second].process];
  const TaskId id{header.pid.value_or(known_pid), header.tid};
  const ThreadIndex thread = thread_of(id);
  name(id, thread, header.command);
  return thread;
}

Index Tasks::mapping_at(ProcessIndex process, std::uint64_t address) const {
  return spaces_[process]->by_address.find(address);
}

Index Tasks::mapping_of(ProcessIndex process, std::string_view path) const {
  const auto& by_path = spaces_[process]->by_path;
  const auto found = by_path.find(path);
  return found == by_path.end() ? no_index : found->second;
}

ProcessIndex Tasks::start_process(std::int64_t pid, std::shared_ptr<Space> space) {
  pids_.push_back(pid);
  spaces_.push_back(std::move(space));
  return processes_[pid] = recording_.add_process("", std::to_string(pid));
}

ProcessIndex Tasks::process_of(std::int64_t pid) {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? found->second : start_process(pid, std::make_shared<Space>());
}

ThreadIndex Tasks::thread_of(TaskId id) {
  const ProcessIndex process = process_of(id.pid);
  ThreadIndex& thread = threads_[id.tid];
  if (!thread || recording_.profile.threads[thread].process != process) {
    const std::string tid = std::to_string(id.tid);
    thread = recording_.add_thread(process, "Thread " + tid, tid);
    recording_.profile.threads[thread].is_main = id.pid == id.tid;
  }
  return thread;
}

void Tasks::name(TaskId id, ThreadIndex thread, std::string_view command) {
  Thread& named = recording_.profile.threads[thread];
  if (!command.empty() && named.name != command) {
    named.name = command;
    std::string& process = recording_.profile.processes[named.process].name;
    if (id.pid == id.tid || process.empty()) {
      process = command;
    }
  }
}

bool Tasks::add_mapping(std::string_view text) {
  const auto record = parse_mapping(text);
  if (!record || record->pid < 0) {  // The kernel's, whose frames keep their printed names.
    return record.has_value();
  }
  auto& space = spaces_[process_of(record->pid)];
  if (space.use_count() > 1) {
    space = std::make_shared<Space>(*space);
  }
  const auto index = static_cast<Index>(mappings_.size());
  mappings_.push_back({record->start, record->file_offset, std::string(record->build_id),
                       std::string(record->path)});
  space->by_address.assign(record->start, record->start + record->size, index);
  space->by_path[mappings_.back().path] = index;
  space->layout = mappings_.size();
  return true;
}

bool Tasks::add_command(std::string_view text) {
  const bool is_exec = take_until(text, ':') == " exec";
  const auto colon = text.rfind(':');
  std::string_view ids = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const auto id = take_task_id(ids);
  if (!id) {
    return false;
  }
  if (is_exec) {
    start_process(id->pid, std::make_shared<Space>());
  }
  name(*id, thread_of(*id), trim(text.substr(0, colon)));
  return true;
}

bool Tasks::add_fork(std::string_view text) {
  const auto child = take_task_id(text);
  const auto parent = consume_prefix(text, "):(") ? take_task_id(text) : std::nullopt;
  if (!child || !parent) {
    return false;
  }
  if (child->pid != parent->pid && child->pid == child->tid) {
    const ProcessIndex from = process_of(parent->pid);
    const ProcessIndex process = start_process(child->pid, spaces_[from]);
    recording_.profile.processes[process].name = recording_.profile.processes[from].name;
  }
  threads_.erase(child->tid);
  thread_of(*child);
  return true;
}

}  // namespace symbolicate::perf
