#include "formats/profiles/perf_data/file/changes.h"

#include <utility>

#include "base/bytes/fields.h"
#include "base/scan.h"
#include "formats/symbols/native/build_id.h"

namespace symbolicate::perf_data {
namespace {

template <typename Parsed>
std::optional<Parsed> unless_short(const Fields& fields, Parsed parsed) {
  return fields.is_short() ? std::nullopt : std::optional(std::move(parsed));
}

}  // namespace

std::optional<MapRecord> parse_map(const Record& record) {
  Fields fields(record.body);
  MapRecord map{{fields.i32(), fields.i32()}, fields.u64(), fields.u64(), fields.u64()};
  map.is_kernel = record.is_of_kernel() || map.task.pid == event::every_process;
  map.is_data = record.is_flagged();
  if (record.type == RecordType::mmap2) {
    Fields identity(fields.bytes(24));
    if ((record.misc & 0x4000) != 0) {
      const std::uint8_t size = Fields(identity.bytes(4)).u8();
      map.build_id = hex_of_bytes(identity.rest().substr(0, size));
    }
    map.is_java_jit = (fields.u32() & 0x4000) != 0;
    fields.u32();
  }
  map.path = fields.text();
  consume_suffix(map.path, " (deleted)");
  return unless_short(fields, std::move(map));
}

std::optional<event::ThreadName> parse_name(const Record& record) {
  Fields fields(record.body);
  const event::ThreadName name{{fields.i32(), fields.i32()}, fields.text()};
  return unless_short(fields, name);
}

std::optional<ForkRecord> parse_fork(const Record& record) {
  Fields fields(record.body);
  ForkRecord fork;
  fork.child.pid = fields.i32();
  fork.parent.pid = fields.i32();
  fork.child.tid = fields.i32();
  fork.parent.tid = fields.i32();
  return unless_short(fields, fork);
}

std::optional<KernelCodeRecord> parse_kernel_code(const Record& record) {
  Fields fields(record.body);
  KernelCodeRecord code{fields.u64(), fields.u32()};
  fields.u16();
  code.is_removed = (fields.u16() & 1) != 0;
  code.name = fields.text();
  return unless_short(fields, code);
}

}  // namespace symbolicate::perf_data
