// Real traces, against the counts of other tools. tests/cli/test_etl_conformance.py has the values
// that show in a profile.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "base/bytes/xz.h"
#include "base/text.h"
#include "formats/profiles/etl/buffers.h"
#include "formats/profiles/etl/reader.h"
#include "tests/support/fixtures.h"

namespace symbolicate::etl {
namespace {

using Values = std::map<std::string, std::string>;
using Counts = std::map<std::string, std::uint64_t>;

/// The product skips the kernel's disk and network events. Their sums show that payloads are right.
void add_traffic(const Record& record, Counts& counts) {
  const int id = record.id;
  if (id == 0x010a || id == 0x010b) {
    const std::string name = id == 0x010a ? "disk_read" : "disk_write";
    ++counts[name + "_count"];
    counts[name + "_bytes"] += record.payload().skip(8).u32();
  } else if (const int transfer = id & ~0x10;
             transfer == 0x060a || transfer == 0x060b || transfer == 0x080a || transfer == 0x080b) {
    counts[fmt::format("{}_{}_bytes", id < 0x800 ? "tcp" : "udp", id % 2 == 0 ? "send" : "recv")] +=
        record.payload().skip(4).u32();
  }
}

Counts count_records(std::string_view file) {
  PeekStream stream(stream_of(file), UINT64_MAX);
  BufferReader buffers(stream, UINT64_MAX);
  const LogHeader& header = buffers.header();
  Counts counts{{"file_bytes", file.size()},
                {"os_build", header.os_build},
                {"cpus", header.cpus},
                {"pointer_size", header.pointer_size},
                {"events_lost", header.events_lost},
                {"clock_hz", header.frequency},
                {"start_ticks", header.start_ticks}};
  std::map<int, std::uint64_t> types;
  std::map<int, std::uint64_t> hooks;
  while (const auto records = buffers.next()) {
    ++counts["buffers"];
    counts["events"] += records->size();
    for (const Record& record : *records) {
      ++types[record.header_type];
      if (record.origin == Origin::kernel) {
        ++hooks[record.id];
        add_traffic(record, counts);
      } else if (record.guid.starts_with("\xd7\x75\xe6\xb3") && record.id % 36 == 0) {
        ++counts[record.id == 0 ? "count:ImageID" : "count:ImageID/DbgID_RSDS"];
      }
    }
  }
  CHECK(buffers.warnings().empty());
  for (const auto& [type, count] : types) {
    counts[fmt::format("header_type:{:#04x}", type)] = count;
  }
  for (const auto& [hook, count] : hooks) {
    counts[fmt::format("hook:{:#06x}", hook)] = count;
  }
  counts["samples"] = hooks[0x0f2e];
  counts["processes_in_rundown"] = hooks[0x0304];
  return counts;
}

/// The part of an image's expected value that says which build it is.
std::string describe_image(const Trace& trace, Index index) {
  const ModuleId id = trace.images.module_id(index);
  return fmt::format("path={} size={:#x} stamp={:#x} pdb={}", id.path, trace.images[index].size,
                     trace.images[index].stamp, id.debug_path.empty() ? "none" : id.debug_path) +
         (id.debug_id.empty() ? ""
                              : fmt::format(" guid={} age={}", to_lower(id.debug_id.substr(0, 32)),
                                            id.debug_id.substr(32)));
}

std::string without_dashes_or_kernel_stamp(std::string text) {
  const std::size_t stamp = text.find(" stamp_in_image_event=");
  text.erase(stamp, text.find(' ', stamp + 1) - stamp);
  const auto guid = static_cast<std::ptrdiff_t>(std::min(text.find(" guid="), text.size()));
  text.erase(std::remove(text.begin() + guid, text.end(), '-'), text.end());
  return text;
}

Values describe_trace(std::string_view file, Counts& counts) {
  PeekStream stream(stream_of(file), UINT64_MAX);
  Trace trace = read_trace(stream, {}, Purpose::profile, {});
  trace.images.identify();
  Values values;
  for (const Event& event : trace.events) {
    if (const auto* const process = std::get_if<ProcessSeen>(&event.what)) {
      values[fmt::format("process_name:{}", process->pid)] = trace.strings[process->name];
    } else if (const auto* const thread = std::get_if<ThreadNamed>(&event.what)) {
      values[fmt::format("thread_name:{}:{}", thread->pid, thread->tid)] =
          trace.strings[thread->name];
    } else if (const auto* const seen = std::get_if<ImageSeen>(&event.what)) {
      const Images::Place& place = trace.images[seen->image].place;
      values.try_emplace(fmt::format("image:{}:{}:{:#x}", place.pid,
                                     base_name(trace.images.path(seen->image)), place.base),
                         describe_image(trace, seen->image));
    } else if (const auto* const sample = std::get_if<Sample>(&event.what)) {
      Index root = sample->stack;
      while (trace.walks[root].caller != no_index) {
        root = trace.walks[root].caller;
      }
      ++counts["samples_non_idle"];
      counts["with_user_half"] += trace.walks.in_kernel(root) ? 0U : 1U;
    }
  }
  counts["samples_idle"] = counts["samples"] - counts["samples_non_idle"];
  return values;
}

TEST_CASE("an LZNT1 code has more bits of distance the further into its chunk it is") {
  using namespace std::string_view_literals;
  // At byte 3, 4 bits: back 3, and 15 long. At byte 18, 5 bits: back 17, and 4 long.
  const auto packed =
      "\x07\xb0\x18"
      "abc\x0c\x20\x01\x80"sv;
  Inflater inflater(2);
  CHECK(inflater.inflate(packed, 22) == "abcabcabcabcabcabcbcab");
  CHECK(inflater.inflate("\x02\xb0\x01\x00\x00"sv, 22).empty());
}

TEST_CASE("real .etl traces have the events that other tools count") {
  for (const std::string name : {"net.4.5.2.x64", "net.4.5.x86", "TraceLoggingTester"}) {
    const auto path = test::conformance("etl/" + name);
    if (!path) {
      return;
    }
    const std::string packed = test::read_file(*path + ".etl.xz");
    const Buffer file = read_all(*decode_xz(stream_of(packed)));
    Counts counts = count_records(file.view());
    Values values = describe_trace(file.view(), counts);
    const std::string table = test::read_file(*path + ".expected.tsv");
    std::uint64_t joined = 0;
    std::uint64_t stackless = 0;
    for (std::string_view rows = table; !rows.empty();) {
      std::string_view row = take_until(rows, '\n');
      std::string key(take_until(row, '\t'));
      const std::string value(take_until(row, '\t'));
      CAPTURE(name);
      CAPTURE(key);
      if (key.starts_with("count:") && contains(key, ":0x")) {
        key = "hook" + key.substr(key.rfind(':'));
      }
      if (counts.contains(key) || key.starts_with("hook:") || key.starts_with("header_type:") ||
          key.starts_with("count:") || key.ends_with("_bytes")) {
        CHECK(std::to_string(counts[key]) == value);
      } else if (key.starts_with("image:")) {
        CHECK(values[key] == without_dashes_or_kernel_stamp(value));
      } else if (key.starts_with("thread_name:") || key.starts_with("process_name:")) {
        CHECK(values[key] == value);
      } else if (key == "shape:user_only" || key.starts_with("shape:kernel+")) {
        joined += parse_decimal(value).value_or(0);
      } else if (key == "shape:none") {
        stackless = parse_decimal(value).value_or(0);
      }
    }
    // A sample without any stack may be in a program too.
    CHECK(counts["with_user_half"] >= joined);
    CHECK(counts["with_user_half"] <= joined + stackless);
  }
}

}  // namespace
}  // namespace symbolicate::etl
