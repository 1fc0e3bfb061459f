#include "formats/profiles/perf_data/side/jitdump.h"

#include <algorithm>
#include <unordered_map>

#include "base/bytes/fields.h"
#include "base/bytes/window.h"

namespace symbolicate::perf_data {
namespace {

constexpr std::uint64_t jit_header_size = 40;
constexpr std::uint64_t jit_record_header_size = 16;

class JitRecords {
 public:
  JitDump dump;
  /// V8 adds the size of the ELF header that `perf inject` puts before the code.
  std::uint64_t line_bias = 0;

  void add(std::uint32_t kind, std::uint64_t time, Fields fields) {
    switch (kind) {
      case 0:
        return add_load(time, fields);
      case 1:
        return add_move(time, fields);
      case 2:
        return add_lines(fields);
      default:
        return;
    }
  }

 private:
  std::string_view keep(std::string_view text) { return dump.text[dump.text.intern(text)]; }

  void add_load(std::uint64_t time, Fields& fields) {
    fields.bytes(16);
    const JitDump::Load load{.time = time,
                             .start = fields.u64(),
                             .size = fields.u64(),
                             .function = static_cast<Index>(dump.functions.size())};
    const std::uint64_t number = fields.u64();
    dump.is_damaged |= fields.is_short();
    dump.functions.push_back({keep(fields.text()), std::move(lines_[load.start])});
    lines_.erase(load.start);
    dump.loads.push_back(load);
    by_number_[number] = load.function;
  }

  void add_move(std::uint64_t time, Fields& fields) {
    fields.bytes(16);
    const std::uint64_t from = fields.u64();
    JitDump::Load load{time, fields.u64(), fields.u64(), from};
    const auto moved = by_number_.find(fields.u64());
    if (fields.is_short() || moved == by_number_.end()) {
      dump.is_damaged = true;
      return;
    }
    load.function = moved->second;
    dump.loads.push_back(load);
  }

  /// They come before their function.
  void add_lines(Fields& fields) {
    const std::uint64_t start = fields.u64();
    std::vector<event::JitLine>& lines = lines_[start] = {};
    for (std::uint64_t count = fields.u64(); count > 0 && !fields.at_end(); --count) {
      event::JitLine line{
          .offset = fields.u64() - start - line_bias, .line = fields.u32(), .column = fields.u32()};
      const std::string_view file = fields.text();
      line.file = file == "\xff" && !lines.empty() ? lines.back().file : keep(file);
      lines.push_back(line);
    }
    std::ranges::stable_sort(lines, {}, &event::JitLine::offset);
  }

  std::unordered_map<std::uint64_t, std::vector<event::JitLine>> lines_;  ///< By code address.
  std::unordered_map<std::uint64_t, Index> by_number_;
};

}  // namespace

std::optional<JitDump> read_jitdump(Stream& stream) {
  Window window(stream);
  Fields header(window.peek(jit_header_size));
  const bool has_magic = header.bytes(4) == "DTiJ";
  header.u32();
  const std::uint32_t header_size = header.u32();
  header.u32();
  JitRecords records;
  records.line_bias = header.u32() == 0xDEADBEEF ? 0x40 : 0;  // Only V8 pads its header so.
  header.bytes(12);
  records.dump.counts_ticks = (header.u64() & 1) != 0;
  if (!has_magic || header.is_short()) {
    return std::nullopt;
  }
  window.skip(header_size);
  for (;;) {
    Fields start(window.take(jit_record_header_size));
    const std::uint32_t kind = start.u32();
    const std::uint32_t size = start.u32();
    const std::uint64_t time = start.u64();
    if (start.is_short() || size < jit_record_header_size) {
      records.dump.is_damaged |= !start.is_short() && (size != 0 || time != 0);
      break;
    }
    const std::string_view body = window.take(size - jit_record_header_size);
    if (body.size() < size - jit_record_header_size) {
      break;
    }
    records.add(kind, time, Fields(body));
  }
  return std::move(records.dump);
}

}  // namespace symbolicate::perf_data
