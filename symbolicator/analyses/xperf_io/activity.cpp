#include "symbolicator/analyses/xperf_io/activity.h"

#include "base/text.h"

namespace symbolicate::io {
namespace {

void count(Amount& amount, std::uint64_t bytes) {
  ++amount.count;
  amount.bytes += bytes;
}

}  // namespace

void Activity::add(const etl::Event& event) {
  std::visit([&](const auto& what) { take(what, event.ticks); }, event.what);
}

void Activity::take(const etl::ProcessSeen& seen, std::uint64_t ticks) {
  ProcessActivity process{seen.name, seen.pid};
  if (seen.sighting == etl::Sighting::start) {
    process.start = ticks;
  } else if (live_processes_.contains(seen.pid)) {
    return;
  }
  if (seen.parent) {
    const auto parent = live_processes_.find(*seen.parent);
    process.parent = parent == live_processes_.end() ? no_index : parent->second;
  }
  process.is_content_process = contains(strings_.or_empty(seen.command_line), "-contentproc");
  live_processes_[seen.pid] = static_cast<Index>(processes.size());
  processes.push_back(std::move(process));
}

void Activity::take(const etl::ThreadSeen& seen, std::uint64_t) {
  const auto process = live_processes_.find(seen.pid);
  if (process == live_processes_.end()) {
    live_threads_.erase(seen.tid);
    return;
  }
  live_threads_[seen.tid] = {process->second, seen.starts_in_executable};
  processes[process->second].has_threads = true;
  processes[process->second].has_main_thread |= seen.starts_in_executable;
}

void Activity::take(const etl::ThreadEnd& end, std::uint64_t) {
  if (const auto thread = live_threads_.extract(end.tid)) {
    processes[thread.mapped().process].main_thread_ended |= thread.mapped().is_main;
  }
}

void Activity::take(const etl::Milestone& milestone, std::uint64_t ticks) {
  const bool is_restored = milestone.kind == etl::Milestone::Kind::window_restored;
  if (is_restored) {
    window_restored.push_back(ticks);
  }
  if (const auto thread = live_threads_.find(milestone.tid); thread != live_threads_.end()) {
    Stage& stage = processes[thread->second.process].stage;
    if (stage == (is_restored ? startup : normal)) {
      stage = is_restored ? normal : shutdown;
    }
  }
}

void Activity::take(const etl::FileTransfer& transfer, std::uint64_t) {
  has_file_events = true;
  const auto thread = live_threads_.find(transfer.tid);
  if (thread == live_threads_.end()) {
    return;
  }
  const auto [index, is_main] = thread->second;
  ProcessActivity& process = processes[index];
  count(process.amounts[is_main ? 1 : 0][process.stage][transfer.is_write ? file_write : file_read],
        transfer.bytes);

  const FileUse use{transfer.name, transfer.tid, process.stage, is_main};
  const auto fresh = static_cast<Index>(process.files.size());
  const Index found =
      process.file_finder.find_or_add(hash_of(use.name, use.tid, use.stage), fresh, [&](Index i) {
        const FileUse& other = process.files[i];
        return other.name == use.name && other.tid == use.tid && other.stage == use.stage &&
               other.is_main == use.is_main;
      });
  if (found == fresh) {
    process.files.push_back(use);
  }
  FileUse& file = process.files[found];
  count(transfer.is_write ? file.writes : file.reads, transfer.bytes);
}

/// Transfers are logged by whichever thread the kernel is on, so they count for the one that first
/// used the connection.
void Activity::take(const etl::NetworkUse& use, std::uint64_t) {
  using Direction = etl::NetworkUse::Direction;
  has_network_events = true;
  const auto thread = live_threads_.find(use.tid);
  const auto [owner_tid, owner_process] =
      connection_owners_
          .try_emplace(use.connection, use.tid,
                       thread == live_threads_.end() ? no_index : thread->second.process)
          .first->second;
  const auto owner = live_threads_.find(owner_tid);
  if (use.direction != Direction::none && owner != live_threads_.end() &&
      owner->second.process == owner_process) {
    ProcessActivity& process = processes[owner_process];
    count(process.amounts[owner->second.is_main ? 1 : 0][process.stage]
                         [use.direction == Direction::send ? net_send : net_receive],
          use.bytes);
  }
}

}  // namespace symbolicate::io
