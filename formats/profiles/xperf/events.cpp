#include "formats/profiles/xperf/events.h"

#include <algorithm>

#include "base/scan.h"

namespace symbolicate::xperf {

using etl::Purpose;
using etl::Sighting;

std::uint32_t tid_of(const Row& row) {
  const std::uint64_t tid = row.number(Column::thread);
  if (tid > UINT32_MAX) {
    throw BadField{Column::thread};
  }
  return static_cast<std::uint32_t>(tid);
}

RowEvents::RowEvents(const Dump& dump, etl::Trace& trace, Purpose purpose,
                     std::function<void(const etl::Event&)> emit)
    : dump_(dump), trace_(trace), purpose_(purpose), emit_(std::move(emit)) {
  trace.ticks_per_millisecond = 1000;
}

void RowEvents::add(const Row& row) {
  switch (row.event) {
    case Event::process_start:
    case Event::process_found:
    case Event::process_end:
      return add_process(row);
    case Event::thread_start:
    case Event::thread_found:
      return add_thread(row);
    default:
      break;
  }
  if (purpose_ == Purpose::io) {
    return add_io(row);
  }
  switch (row.event) {
    case Event::thread_name:
      return add_thread_name(row);
    case Event::image_load:
    case Event::image_found:
    case Event::image_unload:
    case Event::pdb:
      return add_image(row);
    case Event::interval:
      return add_interval(row);
    case Event::other:
      return row.name.starts_with("0x") ? add_symcache_line(row.line) : void();
    default:
      return;
  }
}

std::uint32_t RowEvents::pid_of(const Row& row) {
  const auto [name, pid] = row.process();
  if (processes_.try_emplace(pid, Life::mentioned).second) {
    emit_({0, etl::ProcessSeen{pid, {}, trace_.strings.intern(name), no_index, Sighting::listing}});
  }
  return pid;
}

void RowEvents::add_process(const Row& row) {
  const auto [name, pid] = row.process();
  const auto known = processes_.find(pid);
  // The images of a new process may be printed just above its start.
  const bool goes_on =
      purpose_ == Purpose::profile && known != processes_.end() && known->second == Life::mentioned;
  if (row.event != Event::process_end) {
    etl::ProcessSeen seen{
        pid,
        {},
        trace_.strings.intern(name),
        trace_.strings.intern(row.text(Column::command_line)),
        row.event == Event::process_start && !goes_on ? Sighting::start : Sighting::listing};
    if (const auto parent = parse_decimal(row.text(Column::parent))) {
      seen.parent = static_cast<std::uint32_t>(*parent);
    }
    emit(row, seen);
  }
  if (row.event != Event::process_end || known != processes_.end()) {
    processes_[pid] = Life::told;
  }
}

void RowEvents::add_thread(const Row& row) {
  std::string_view entry = row.text(Column::function);
  emit(row,
       etl::ThreadSeen{
           .pid = pid_of(row),
           .tid = tid_of(row),
           .starts_in_executable = equals_ignoring_case(take_until(entry, '!'), row.process().name),
           .sighting = row.event == Event::thread_start ? Sighting::start : Sighting::listing});
}

void RowEvents::add_thread_name(const Row& row) {
  std::string_view name = row.text(Column::thread_name);
  if (consume_prefix(name, "\"")) {
    consume_suffix(name, "\"");
  }
  if (!name.empty()) {
    emit(row, etl::ThreadNamed{pid_of(row), tid_of(row), trace_.strings.intern(name)});
  }
}

void RowEvents::add_image(const Row& row) {
  const etl::Images::Place place{pid_of(row), row.number(Column::base), row.number(Column::time)};
  const std::string path = dump_.decoded(row.text(Column::file));
  if (row.event == Event::pdb) {
    return trace_.images.add_pdb(
        place, {std::string(row.text(Column::guid)), row.number(Column::number), path});
  }
  const std::uint64_t end = row.number(Column::end);
  if (end <= place.base) {
    throw BadField{Column::end};
  }
  std::uint64_t& kernel_start = trace_.walks.kernel_start;
  if (dump_.is_32_bit && place.base >= 0x8000'0000 && (place.pid == 0 || place.pid == 4)) {
    kernel_start = std::min(kernel_start, place.base);
  }
  const etl::Images::Image image{
      .place = place,
      .size = end - place.base,
      .stamp = row.text(Column::stamp).empty() ? 0 : row.number(Column::stamp),
      .is_kernel = place.base >= kernel_start};
  using Change = etl::ImageSeen::Change;
  emit(row, etl::ImageSeen{trace_.images.add(image, path),
                           row.event == Event::image_load     ? Change::load
                           : row.event == Event::image_unload ? Change::unload
                                                              : Change::listing});
}

/// From `xperf -a symcache -imageid -dbgid`, with a decimal age:
/// `0xSTAMP, 0xSIZE, "NAME", "[RSDS] PdbSig: {GUID}; Age: N; Pdb: PATH"`.
void RowEvents::add_symcache_line(std::string_view line) {
  std::string_view guid = text_after(line, "[RSDS] PdbSig: ");
  std::string_view age_text = text_after(guid, "Age: ");
  std::string_view path = text_after(age_text, "Pdb: ");
  const auto age = take_decimal(age_text);
  const auto stamp = parse_hex(trim(take_until(line, ',')));
  const auto size = parse_hex(trim(take_until(line, ',')));
  take_until(line, '"');
  if (age && stamp && size) {
    trace_.images.add_pdb(
        *stamp, *size, dump_.decoded(take_until(line, '"')),
        {std::string(take_until(guid, ';')), *age, dump_.decoded(take_until(path, '"'))});
  }
}

/// Sources other than the timer are processor counters.
void RowEvents::add_interval(const Row& row) {
  const auto source = row.text(Column::source);
  const auto length = parse_decimal(row.text(Column::interval)).value_or(0);
  if (length > 0 && (source.empty() || source == "0" || contains(source, "Time"))) {
    emit(row, etl::Interval{length});
  }
}

void RowEvents::add_io(const Row& row) {
  using Kind = etl::Milestone::Kind;
  if (row.event == Event::thread_end) {
    emit(row, etl::ThreadEnd{tid_of(row)});
  } else if (row.event == Event::file_read || row.event == Event::file_write) {
    emit(row, etl::FileTransfer{row.number(Column::size), tid_of(row),
                                trace_.strings.intern(row.text(Column::file)),
                                row.event == Event::file_write});
  } else if (row.event == Event::network) {
    add_network_use(row);
  } else if (row.event == Event::classic) {
    const std::string_view guid = row.text(Column::guid);
    if (equals_ignoring_case(guid, "{917b96b1-ecad-4dab-a760-8d49027748ae}")) {
      emit(row, etl::Milestone{tid_of(row), Kind::window_restored});
    } else if (equals_ignoring_case(guid, "{26d1e091-0ae7-4f49-a554-4214445c505c}")) {
      emit(row, etl::Milestone{tid_of(row), Kind::xpcom_shutdown});
    }
  }
}

void RowEvents::add_network_use(const Row& row) {
  using Direction = etl::NetworkUse::Direction;
  etl::NetworkUse use{.tid = tid_of(row),
                      .connection = trace_.strings.intern(row.text(Column::activity))};
  std::string_view name = row.name;
  take_until(name, '/');
  const std::string_view task = take_until(name, '/');
  if (task == "TcpDataTransferSend" || task == "UdpEndpointSendMessages") {
    use.direction = Direction::send;
  } else if (task == "TcpDataTransferReceive" || task == "UdpEndpointReceiveMessages") {
    use.direction = Direction::receive;
  }
  if (use.direction != Direction::none) {
    use.bytes = row.number(row.text(Column::bytes).empty() ? Column::bytes_sent : Column::bytes);
  }
  emit(row, use);
}

void RowEvents::finish() {
  StringTable decoded;
  for (const std::string_view text : trace_.strings) {
    decoded.append(dump_.decoded(text));
  }
  trace_.strings = std::move(decoded);
  trace_.start_time = dump_.start_time;
  trace_.warnings = dump_.warnings;
}

}  // namespace symbolicate::xperf
