#include "formats/profiles/perf/records.h"

#include <algorithm>
#include <utility>

#include "base/scan.h"
#include "formats/profiles/perf/paths.h"

namespace symbolicate::perf {

bool Records::add(std::string_view record) {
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

ThreadIndex Records::thread_of(const Header& header) {
  // Without a tid, each command stands for a thread, under a number that no real one has.
  const event::Id tid = header.tid ? *header.tid : -2 - event::Id{commands_.intern(header.command)};
  // Without a pid, a thread stands for a process, unless a record told us its own.
  const event::Task task = header.pid ? event::Task{*header.pid, tid}
                                      : tracker_.task_of(tid).value_or(event::Task{tid, tid});
  tracker_.add(
      event::ThreadName{task, header.tid || !header.command.empty() ? header.command : "all"});
  return tracker_.thread(task);
}

ModuleIndex Records::module_of(Library library) {
  const auto [known, is_new] = modules_.try_emplace({library.id.path, library.id.code_id});
  if (is_new) {
    known->second = tracker_.add_module(std::move(library));
  }
  return known->second;
}

ModuleIndex Records::mapped_module(ProcessIndex process, std::string_view path) {
  const Index name = paths_.find(path);
  // After its ancestors comes the kernel, as no process.
  for (ProcessIndex holder = process; name != no_index; holder = parents_[holder]) {
    if (const auto found = by_path_.find({holder, name}); found != by_path_.end()) {
      return by_path_[{process, name}] = found->second;
    }
    if (!holder) {
      break;
    }
  }
  return {};
}

void Records::index_offsets() {
  std::ranges::sort(code_);
  ModuleIndex module;
  std::uint64_t covered = 0;
  for (const MappedCode& code : std::exchange(code_, {})) {
    covered = std::exchange(module, code.module) == code.module ? covered : 0;
    const std::uint64_t start = std::max(code.file_offset, covered);
    if (const std::uint64_t end = code.file_offset + code.size; start < end) {
      for (const auto& [offset, sign] : {std::pair(start, 1), std::pair(covered = end, -1)}) {
        holders_[offset].count += sign;
        holders_[offset].sum += sign * std::int64_t{module.row()};
      }
    }
  }
  Holders before;
  for (auto& [offset, holders] : holders_) {
    before = holders = {before.count + holders.count, before.sum + holders.sum};
  }
}

ModuleIndex Records::module_with_offset(std::uint64_t file_offset) {
  if (!code_.empty()) {
    index_offsets();
  }
  const auto above = holders_.upper_bound(file_offset);
  const Holders holders = above == holders_.begin() ? Holders() : std::prev(above)->second;
  return holders.count == 1 ? ModuleIndex(static_cast<std::size_t>(holders.sum)) : ModuleIndex();
}

bool Records::add_mapping(std::string_view text) {
  const auto record = parse_mapping(text);
  if (!record) {
    return false;
  }
  if (record->pid < 0) {  // The kernel's addresses are absolute, so only its identity matters.
    const bool is_image = record->path.starts_with(kernel_name);
    const std::string_view path = is_image ? kernel_name : record->path;
    by_path_[{{}, paths_.intern(path)}] = module_of(kernel_library(path, record->build_id));
    return true;
  }
  const bool is_file = !is_anonymous_memory(record->path);
  const ModuleIndex module = module_of(is_file ? file_library(record->path, record->build_id)
                                               : jit_library(perf_map_path(record->pid)));
  tracker_.add(event::Map{record->pid, record->start, record->size, module,
                          is_file ? record->file_offset : record->start});
  by_path_[{tracker_.process(record->pid), paths_.intern(record->path)}] = module;
  if (is_file && record->is_code) {
    code_.push_back({module, record->file_offset, record->size});
    tracker_.module(module).file_mappings.insert({record->file_offset, record->size});
  }
  return true;
}

bool Records::add_command(std::string_view text) {
  const bool is_exec = take_until(text, ':') == " exec";
  const auto colon = text.rfind(':');
  std::string_view ids = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const auto task = take_task(ids);
  if (!task) {
    return false;
  }
  if (is_exec) {
    tracker_.add(event::Exec{task->pid});
  }
  tracker_.add(event::ThreadName{*task, trim(text.substr(0, colon))});
  return true;
}

bool Records::add_fork(std::string_view text) {
  const auto child = take_task(text);
  const auto parent = consume_prefix(text, "):(") ? take_task(text) : std::nullopt;
  if (!child || !parent) {
    return false;
  }
  if (child->pid != parent->pid && child->pid == child->tid) {
    tracker_.add(event::Fork{child->pid, parent->pid});
    parents_[tracker_.process(child->pid)] = tracker_.process(parent->pid);
  }
  tracker_.add(event::ThreadStart{*child});
  return true;
}

}  // namespace symbolicate::perf
