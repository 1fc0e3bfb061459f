#include "formats/profiles/etl/decoder.h"

#include <fmt/core.h>

#include "base/text.h"
#include "formats/profiles/etl/tasks.h"

namespace symbolicate::etl {
namespace {

using namespace std::string_view_literals;

// GUIDs as they lie in a record.
constexpr auto image_id_class =  // b3e675d7-2554-4f18-830b-2762732560de
    "\xd7\x75\xe6\xb3\x54\x25\x18\x4f\x83\x0b\x27\x62\x73\x25\x60\xde"sv;
constexpr auto system_paths_class =  // 9b79ee91-b5fd-41c0-a243-4248e266e9d0
    "\x91\xee\x79\x9b\xfd\xb5\xc0\x41\xa2\x43\x42\x48\xe2\x66\xe9\xd0"sv;
constexpr auto window_restored_class =  // 917b96b1-ecad-4dab-a760-8d49027748ae
    "\xb1\x96\x7b\x91\xad\xec\xab\x4d\xa7\x60\x8d\x49\x02\x77\x48\xae"sv;
constexpr auto xpcom_shutdown_class =  // 26d1e091-0ae7-4f49-a554-4214445c505c
    "\x91\xe0\xd1\x26\xe7\x0a\x49\x4f\xa5\x54\x42\x14\x44\x5c\x50\x5c"sv;
constexpr auto jscript_provider =  // 57277741-3638-4a4b-bdba-0ac6e45da56c
    "\x41\x77\x27\x57\x38\x36\x4b\x4a\xbd\xba\x0a\xc6\xe4\x5d\xa5\x6c"sv;
constexpr auto tcpip_provider =  // 2f07e2ee-15db-40f1-90ef-9d7ba282188a
    "\xee\xe2\x07\x2f\xdb\x15\xf1\x40\x90\xef\x9d\x7b\xa2\x82\x18\x8a"sv;

}  // namespace

Decoder::Decoder(Trace& trace, Purpose purpose, const LogHeader& header)
    : trace_(trace), purpose_(purpose), clock_is_counter_(header.uses_performance_counter()) {
  trace.walks.kernel_start = std::uint64_t{1} << (8 * header.pointer_size - 1);
}

bool Decoder::emit(const Record& record, const Payload& payload, decltype(Event::what) what) {
  if (!payload.is_short()) {
    trace_.events.push_back({record.ticks, what});
  }
  return !payload.is_short();
}

void Decoder::add(const Record& record) {
  const bool is_whole = record.origin == Origin::kernel     ? add_kernel(record)
                        : record.origin == Origin::classic  ? add_classic(record)
                        : record.origin == Origin::provider ? add_provided(record)
                                                            : true;
  short_records_ += is_whole ? 0U : 1U;
}

bool Decoder::add_classic(const Record& record) {
  Payload in = record.payload();
  if (purpose_ == Purpose::io) {
    if (record.guid == window_restored_class) {
      emit(record, in, Milestone{record.tid, Milestone::Kind::window_restored});
    } else if (record.guid == xpcom_shutdown_class) {
      emit(record, in, Milestone{record.tid, Milestone::Kind::xpcom_shutdown});
    } else if (record.guid == system_paths_class && record.id == 35) {
      const std::string device = in.wide_text();
      files_.add_drive(device, in.wide_text());
    }
  } else if (record.guid == image_id_class && record.id == 0) {
    const std::uint64_t base = in.pointer();
    const std::uint32_t pid = in.skip_pointers(1).u32();
    trace_.images.add_stamp({pid, base, record.ticks}, in.u32());
  } else if (record.guid == image_id_class && record.id == 36) {
    const std::uint64_t base = in.pointer();
    const std::uint32_t pid = in.u32();
    Images::Pdb pdb{guid_text(in.bytes(16)), in.u32(), valid_utf8(in.narrow_text())};
    if (!in.is_short()) {
      trace_.images.add_pdb({pid, base, record.ticks}, std::move(pdb));
    }
  }
  return !in.is_short();
}

bool Decoder::add_provided(const Record& record) {
  if (purpose_ == Purpose::io) {
    return record.guid != tcpip_provider || add_network_use(record);
  }
  if (!record.schema.empty()) {
    markers_.add(record, clock_is_counter_);
  } else if (record.guid == jscript_provider && (record.id == 9 || record.id == 5)) {
    Payload in = record.payload();  // A method is loaded, or listed.
    return emit(record, in,
                JitMethod{in.skip_pointers(1).pointer(), in.u64(), record.pid,
                          trace_.strings.intern(in.skip(24).wide_text())});
  }
  return true;
}

bool Decoder::add_network_use(const Record& record) {
  using Direction = NetworkUse::Direction;
  struct Transfer {
    std::uint16_t id;
    Direction direction;
    std::size_t offset;  ///< Of the number of bytes, after the first pointer.
  };
  constexpr Transfer transfers[] = {{1073, Direction::send, 12},
                                    {1332, Direction::send, 8},
                                    {1074, Direction::receive, 0},
                                    {1169, Direction::send, 4},
                                    {1170, Direction::receive, 4}};
  Payload in = record.payload();
  NetworkUse use{.tid = record.tid, .connection = trace_.strings.intern(record.activity)};
  for (const Transfer& transfer : transfers) {
    if (transfer.id == record.id) {
      use.direction = transfer.direction;
      use.bytes = in.skip_pointers(1).skip(transfer.offset).u32();
    }
  }
  return emit(record, in, use);
}

void Decoder::finish() {
  files_.finish();
  markers_.finish();
  settle_tasks(trace_);
  stacks_.join(trace_);
  const auto warn = [&](std::uint64_t count, const char* code, const char* text, bool is_note) {
    if (count != 0) {
      trace_.warnings.push_back({code, fmt::format("{} {}", count, text), is_note});
    }
  };
  warn(short_records_, "damaged-event", "events were skipped, as they are too short", false);
  warn(counter_samples_, "unread-events", "samples of processor counters are not read", true);
  warn(switch_batches_, "unread-events",
       "batches of context switches are not read; for CPU times, record with CSWITCH and not "
       "COMPACT_CSWITCH",
       true);
}

}  // namespace symbolicate::etl
