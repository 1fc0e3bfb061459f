#include "symbolicator/analyses/xperf_io/activity.h"

#include "base/text.h"

namespace symbolicate::io {
namespace {

using xperf::Column;
using xperf::Event;

constexpr std::string_view window_restored_guid = "{917b96b1-ecad-4dab-a760-8d49027748ae}";
constexpr std::string_view xpcom_shutdown_guid = "{26d1e091-0ae7-4f49-a554-4214445c505c}";

void count(Amount& amount, std::uint64_t bytes) {
  ++amount.count;
  amount.bytes += bytes;
}

}  // namespace

void Activity::add(const xperf::Row& row) {
  switch (row.event) {
    case Event::process_start:
    case Event::process_found:
      start_process(row);
      return;
    case Event::thread_start:
      return start_thread(row);
    case Event::thread_end:
      live_threads_.erase(row.number(Column::thread));
      return;
    case Event::classic:
      return add_marker(row);
    case Event::file_read:
    case Event::file_write:
      return add_file_event(row);
    case Event::network:
      return add_network_event(row);
    default:
      return;
  }
}

Index Activity::start_process(const xperf::Row& row) {
  const auto [name, pid] = row.process();
  ProcessActivity process{std::string(name), pid};
  if (const auto parent_pid = parse_decimal(row.text(Column::parent))) {
    const auto parent = live_processes_.find(static_cast<std::int64_t>(*parent_pid));
    process.parent = parent == live_processes_.end() ? no_index : parent->second;
  }
  if (row.event == Event::process_start) {
    process.start = row.number(Column::time);
  }
  process.is_content_process = contains(row.text(Column::command_line), "-contentproc");
  processes.push_back(std::move(process));
  return live_processes_[pid] = static_cast<Index>(processes.size() - 1);
}

void Activity::start_thread(const xperf::Row& row) {
  const auto [name, pid] = row.process();
  const std::uint64_t tid = row.number(Column::thread);
  const auto known = live_processes_.find(pid);
  const Index process = known != live_processes_.end() ? known->second : start_process(row);
  std::string_view entry = row.text(Column::function);
  const bool is_main = equals_ignoring_case(take_until(entry, '!'), name);
  live_threads_[tid] = {process, is_main};
  processes[process].has_threads = true;
  processes[process].has_main_thread |= is_main;
}

void Activity::add_marker(const xperf::Row& row) {
  const bool is_restored = equals_ignoring_case(row.text(Column::guid), window_restored_guid);
  if (!is_restored && !equals_ignoring_case(row.text(Column::guid), xpcom_shutdown_guid)) {
    return;
  }
  if (is_restored) {
    window_restored.push_back(row.number(Column::time));
  }
  if (const auto thread = live_threads_.find(row.number(Column::thread));
      thread != live_threads_.end()) {
    Stage& stage = processes[thread->second.process].stage;
    if (stage == (is_restored ? startup : normal)) {
      stage = is_restored ? normal : shutdown;
    }
  }
}

void Activity::add_file_event(const xperf::Row& row) {
  const std::uint64_t tid = row.number(Column::thread);
  const std::uint64_t bytes = row.number(Column::size);
  has_file_events = true;
  const auto thread = live_threads_.find(tid);
  if (thread == live_threads_.end()) {
    return;
  }
  const auto [index, is_main] = thread->second;
  ProcessActivity& process = processes[index];
  const bool is_read = row.event == Event::file_read;
  count(process.amounts[is_main ? 1 : 0][process.stage][is_read ? file_read : file_write], bytes);

  const FileUse use{file_names.intern(row.text(Column::file)), tid, process.stage, is_main};
  const auto fresh = static_cast<Index>(process.files.size());
  const Index found =
      process.file_finder.find_or_add(hash_of(use.name, tid, use.stage), fresh, [&](Index i) {
        const FileUse& other = process.files[i];
        return other.name == use.name && other.tid == tid && other.stage == use.stage &&
               other.is_main == use.is_main;
      });
  if (found == fresh) {
    process.files.push_back(use);
  }
  count(is_read ? process.files[found].reads : process.files[found].writes, bytes);
}

/// Transfers are logged by whichever thread the kernel is on, so they count for the one that first
/// used the connection.
void Activity::add_network_event(const xperf::Row& row) {
  const std::uint64_t tid = row.number(Column::thread);
  has_network_events = true;
  const Index connection = connections_.intern(row.text(Column::activity));
  if (connection == connection_owners_.size()) {
    const auto thread = live_threads_.find(tid);
    connection_owners_.emplace_back(
        tid, thread == live_threads_.end() ? no_index : thread->second.process);
  }
  std::string_view name = row.name;
  take_until(name, '/');
  const std::string_view task = take_until(name, '/');
  const bool is_send = task == "TcpDataTransferSend" || task == "UdpEndpointSendMessages";
  const bool is_receive = task == "TcpDataTransferReceive" || task == "UdpEndpointReceiveMessages";
  const auto [owner_tid, owner_process] = connection_owners_[connection];
  const auto owner = live_threads_.find(owner_tid);
  if ((is_send || is_receive) && owner != live_threads_.end() &&
      owner->second.process == owner_process) {
    ProcessActivity& process = processes[owner_process];
    const Column bytes = row.text(Column::bytes).empty() ? Column::bytes_sent : Column::bytes;
    count(process.amounts[owner->second.is_main ? 1 : 0][process.stage]
                         [is_send ? net_send : net_receive],
          row.number(bytes));
  }
}

}  // namespace symbolicate::io
