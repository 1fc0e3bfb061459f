// The part of `Decoder` for the kernel's events.
#include <algorithm>

#include "base/text.h"
#include "formats/profiles/etl/decoder.h"

namespace symbolicate::etl {
namespace {

/// The opcodes that processes, threads and images share. 3 and 4 list what is there.
constexpr std::uint8_t start_opcode = 1;
constexpr std::uint8_t end_opcode = 2;

std::uint8_t opcode_of(const Record& record) { return static_cast<std::uint8_t>(record.id); }

Sighting sighting_of(const Record& record) {
  return opcode_of(record) == start_opcode ? Sighting::start : Sighting::listing;
}

void skip_user(Payload& in) {
  if (in.u32() != 0) {  // Two pointers, and a SID.
    const std::size_t parts = in.skip(2 * std::size_t{in.pointer_size()} - 3).u8();
    in.skip(6 + 4 * parts);
  }
}

}  // namespace

bool Decoder::add_kernel(const Record& record) {
  const int id = record.id;
  if (id >= 0x0301 && id <= 0x0304) {
    return add_process(record);
  }
  if ((id >= 0x0501 && id <= 0x0504) || id == 0x0548) {
    return add_thread(record);
  }
  if (id == 0x030a || id == 0x140a || (id >= 0x1402 && id <= 0x1404)) {
    return add_image(record);
  }
  if (purpose_ == Purpose::io) {
    return id >> 8 != 0x04 || files_.add(record);
  }
  return id >> 8 == 0x18 ? stacks_.add(record) : add_sampling(record);
}

bool Decoder::add_process(const Record& record) {
  Payload in = record.payload();
  ProcessSeen process{in.skip_pointers(1).u32(), in.u32()};
  process.sighting = sighting_of(record);
  skip_user(
      in.skip(8).skip_pointers(record.version >= 3 ? 1 : 0).skip(record.version >= 4 ? 4 : 0));
  process.name = trace_.strings.intern(valid_utf8(in.narrow_text()));
  process.command_line = trace_.strings.intern(in.at_end() ? "" : in.wide_text());
  return emit(record, in, process);
}

bool Decoder::add_thread(const Record& record) {
  Payload in = record.payload();
  ThreadSeen thread{.pid = in.u32(), .tid = in.u32(), .sighting = sighting_of(record)};
  if (record.id != 0x0548) {
    thread.entry = in.skip_pointers(5).pointer();
    if (!emit(record, in, thread)) {
      return false;
    }
    in.skip_pointers(1).skip(8);
  }
  // Windows 10 added the name without a new version.
  if (const std::string name = in.wide_text(); !name.empty()) {
    emit(record, in, ThreadNamed{thread.pid, thread.tid, trace_.strings.intern(name)});
  }
  if (opcode_of(record) == end_opcode) {
    trace_.events.push_back({record.ticks, ThreadEnd{thread.tid}});
  }
  return true;
}

bool Decoder::add_image(const Record& record) {
  using Change = ImageSeen::Change;
  Payload in = record.payload();
  Images::Image image{.place = {.base = in.pointer(), .ticks = record.ticks}, .size = in.pointer()};
  image.place.pid = in.u32();
  image.is_kernel = image.place.base >= trace_.walks.kernel_start;
  image.checksum = in.u32();
  image.stamp = in.u32();
  const std::string path = in.skip(4).skip_pointers(1).skip(16).wide_text();
  const Change change = opcode_of(record) == 0x0a         ? Change::load
                        : opcode_of(record) == end_opcode ? Change::unload
                                                          : Change::listing;
  return !in.is_short() && emit(record, in, ImageSeen{trace_.images.add(image, path), change});
}

bool Decoder::add_sampling(const Record& record) {
  Payload in = record.payload();
  switch (record.id) {
    case 0x0f2e: {
      const std::uint64_t address = in.pointer();
      Sample sample{
          .tid = in.u32(), .count = std::max<std::uint32_t>(in.u16(), 1), .cpu = record.cpu};
      // Thread 0 is idle, unless it was serving an interrupt or a deferred call.
      if ((in.u8() & 3) == 0 && sample.tid == 0) {
        return !in.is_short();
      }
      sample.stack = trace_.walks.add({address});
      return emit(record, in, sample);
    }
    case 0x0f48:
    case 0x0f49:
    case 0x0f4a: {
      const bool is_timer = in.u32() == 0;
      const Interval interval{in.u32()};
      return !is_timer || interval.length == 0 || emit(record, in, interval);
    }
    case 0x0524: {
      const std::uint32_t new_tid = in.u32();
      return emit(record, in, ContextSwitch{in.u32(), new_tid});
    }
    case 0x0525:
      ++switch_batches_;
      return true;
    case 0x0f2f:
      ++counter_samples_;
      return true;
    default:
      return true;
  }
}

}  // namespace symbolicate::etl
