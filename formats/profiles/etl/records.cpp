#include "formats/profiles/etl/records.h"

#include <algorithm>

#include "symbolicate/error.h"

namespace symbolicate::etl {
namespace {

struct HeaderLayout {
  Origin origin = Origin::other;
  std::uint8_t size = 8;
  std::uint8_t pointer_size = 8;
};

HeaderLayout layout_of_header(std::uint8_t type, std::uint8_t marker) {
  switch (marker == 0xc0 ? type : 0) {
    case 0x01:
      return {Origin::kernel, 32, 4};
    case 0x02:
      return {Origin::kernel, 32, 8};
    case 0x03:
      return {Origin::kernel, 24, 4};
    case 0x04:
      return {Origin::kernel, 24, 8};
    case 0x10:
      return {Origin::kernel, 16, 4};
    case 0x11:
      return {Origin::kernel, 16, 8};
    case 0x0a:
      return {Origin::classic, 48, 4};
    case 0x14:
      return {Origin::classic, 48, 8};
    case 0x12:
      return {Origin::provider, 80, 4};
    case 0x13:
      return {Origin::provider, 80, 8};
    default:
      return {};
  }
}

/// Takes the items that come before a provider's payload.
void take_items(Payload& payload, Record& record) {
  for (bool more = true; more && !payload.is_short();) {
    const std::size_t size = std::max<std::size_t>(payload.u16(), 8);
    const std::uint16_t type = payload.u16();
    more = (payload.u16() & 1) != 0;
    const std::uint16_t data_size = payload.u16();
    const std::string_view data = payload.bytes(size - 8).substr(0, data_size);
    if (type == 11) {
      record.schema = data;
    } else if (type == 12) {
      record.traits = data;
    }
  }
}

bool read_record(std::string_view whole, HeaderLayout layout, Record& record) {
  record.origin = layout.origin;
  record.pointer_size = layout.pointer_size;
  Payload payload(whole.substr(layout.size), layout.pointer_size);
  if (layout.size >= 24) {
    record.tid = number_at<std::uint32_t>(whole, 8);
    record.pid = number_at<std::uint32_t>(whole, 12);
    record.ticks = number_at<std::uint64_t>(whole, 16);
  } else if (layout.size == 16) {
    record.ticks = number_at<std::uint64_t>(whole, 8);
  }
  if (layout.origin == Origin::kernel) {
    record.version = number_at<std::uint8_t>(whole, 0);
    record.id = number_at<std::uint16_t>(whole, 6);
    const std::size_t extras = number_at<std::uint8_t>(whole, 1);  // Processor counters.
    payload.skip(8 * ((extras & 7) + (extras >> 7)));
  } else if (layout.origin == Origin::classic) {
    record.id = number_at<std::uint8_t>(whole, 4);
    record.guid = whole.substr(24, 16);
  } else if (layout.origin == Origin::provider) {
    record.guid = whole.substr(24, 16);
    record.id = number_at<std::uint16_t>(whole, 40);
    record.version = number_at<std::uint8_t>(whole, 42);
    record.opcode = number_at<std::uint8_t>(whole, 45);
    record.activity = whole.substr(64, 16);
    if ((whole[4] & 1) != 0) {
      take_items(payload, record);
    }
  }
  record.bytes = payload.rest();
  return !payload.is_short();
}

}  // namespace

bool split_records(std::string_view content, std::uint16_t cpu, std::vector<Record>& records) {
  while (content.size() >= 8 && number_at<std::uint32_t>(content, 0) != UINT32_MAX) {
    Record record{.cpu = cpu, .header_type = number_at<std::uint8_t>(content, 2)};
    const auto marker = number_at<std::uint8_t>(content, 3);
    const HeaderLayout layout = layout_of_header(record.header_type, marker);
    const std::size_t size =
        number_at<std::uint16_t>(content, layout.origin == Origin::kernel ? 4 : 0);
    if (marker < 0x80 || size < layout.size || size > content.size() ||
        !read_record(content.substr(0, size), layout, record)) {
      return false;
    }
    records.push_back(record);
    content.remove_prefix(std::min((size + 7) / 8 * 8, content.size()));
  }
  return true;
}

bool is_etl(std::string_view head) {
  // There is no signature, but the first event is the kernel's, with hook id 0.
  const std::string_view first = head.substr(std::min(head.size(), buffer_header_size), 8);
  return first.size() == 8 && (first[2] == 1 || first[2] == 2) && first[3] == '\xc0' &&
         number_at<std::uint16_t>(first, 6) == 0;
}

LogHeader read_log_header(std::string_view head) {
  Payload in(head, head[buffer_header_size + 2] == 1 ? 4 : 8);
  LogHeader header;
  header.compression = in.skip(44).u32();
  header.start_ticks = in.skip(40).u64();
  header.buffer_size = in.skip(8).u32();
  header.os_build = in.skip(4).u32();
  header.cpus = in.u32();
  header.end_date = in.u64();
  header.mode = in.skip(8).u32();
  header.buffers = in.u32();
  header.pointer_size = in.skip(4).u32();
  header.events_lost = in.u32();
  const std::uint64_t megahertz = in.u32();
  header.boot_date = in.skip_pointers(2).skip(176).u64();
  header.frequency = in.u64();
  header.start_date = in.u64();
  header.clock = in.u32();
  header.buffers_lost = in.u32();
  if (in.is_short()) {
    throw Error("the trace ends inside its header");
  }
  if (!header.uses_performance_counter()) {  // System time, or processor cycles.
    header.frequency = header.clock == 2 ? 10'000'000 : megahertz * 1'000'000;
  }
  if (header.clock > 3 || header.frequency == 0 ||
      (header.pointer_size != 4 && header.pointer_size != 8)) {
    throw Error("the trace's header is damaged: it gives no clock, or no pointer size");
  }
  return header;
}

double unix_milliseconds(std::uint64_t date) {
  constexpr std::uint64_t epoch = 116'444'736'000'000'000;
  return static_cast<double>(std::max(date, epoch) - epoch) / 1e4;
}

}  // namespace symbolicate::etl
