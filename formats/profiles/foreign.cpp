#include "formats/profiles/foreign.h"

#include <fmt/core.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "base/scan.h"

namespace symbolicate {
namespace {

using namespace std::string_view_literals;

/// A trace is nothing but packets, in field 1. Each has a time, or the number of its sequence or
/// its user, and those fields tell it from other protocol buffers.
bool is_perfetto_trace(std::string_view head) {
  constexpr protozero::pbf_tag_type trusted_uid = 3, timestamp = 8, sequence_id = 10;
  int packets = 0;
  bool has_sign = false;
  try {
    for (protozero::pbf_reader trace(head.data(), head.size()); packets < 8 && trace.next();) {
      if (trace.tag() != 1 || trace.wire_type() != protozero::pbf_wire_type::length_delimited) {
        return false;
      }
      for (protozero::pbf_reader packet = trace.get_message(); packet.next(); packet.skip()) {
        const auto tag = packet.tag();
        has_sign |= packet.wire_type() == protozero::pbf_wire_type::varint &&
                    (tag == trusted_uid || tag == timestamp || tag == sequence_id);
      }
      ++packets;
    }
  } catch (const protozero::exception&) {
    return has_sign && packets > 1;
  }
  return has_sign && head.substr(0, 256).find_first_of("\0\1\2\3\4\5\6\7\x08\x18"sv) != head.npos;
}

/// Lines of "key: value", one of which is "events", before anything else.
bool is_callgrind(std::string_view head) {
  for (head = trim(head); !head.empty();) {
    std::string_view line = trim(take_until(head, '\n'));
    if (line == "# callgrind format" || line.starts_with("events: ")) {
      return true;
    }
    static constexpr std::string_view keys[] = {"version", "creator",   "pid",  "thread", "part",
                                                "cmd",     "positions", "desc", "event"};
    if (!line.empty() && !line.starts_with('#') &&
        std::ranges::count(keys, take_until(line, ':')) == 0) {
      break;
    }
  }
  return false;
}

bool has_keys(std::string_view head, std::initializer_list<std::string_view> keys) {
  return trim(head).starts_with('{') && std::ranges::all_of(keys, [&](std::string_view key) {
           return contains(head, fmt::format("\"{}\":", key));
         });
}

bool is_speedscope(std::string_view head) {
  const auto start = head.substr(0, 4096);
  return has_keys(start, {"$schema"})
             ? contains(start, "speedscope.app")
             : has_keys(start, {"shared", "frames"}) || has_keys(start, {"profiles", "startValue"});
}

struct ForeignFormat {
  std::string_view name;
  std::string_view remedy;
  bool (*recognises)(std::string_view head);
};

constexpr ForeignFormat foreign_formats[] = {
    {"a Perfetto trace", "convert it with: traceconv json, or traceconv profile",
     is_perfetto_trace},
    {"a Java Flight Recorder file", "convert it with: jfrconv -o collapsed",
     [](std::string_view head) { return head.starts_with("FLR\0"sv); }},
    {"a callgrind profile", "it has no whole stacks; open it in KCachegrind", is_callgrind},
    {"a speedscope profile", "give the file that it was made from", is_speedscope},
    {"a V8 heap profile", "open it in Chrome's DevTools",
     [](std::string_view head) { return has_keys(head.substr(0, 512), {"head", "selfSize"}); }},
    {"a V8 heap snapshot", "open it in Chrome's DevTools",
     [](std::string_view head) {
       return has_keys(head.substr(0, 512), {"snapshot", "node_fields"});
     }},
    {"a V8 log", "record with: node --cpu-prof",
     [](std::string_view head) { return head.starts_with("v8-version,"); }},
    {"a Safari timeline recording", "open it in Safari's Web Inspector",
     [](std::string_view head) {
       return has_keys(head.substr(0, 512), {"recording", "instrumentTypes"});
     }},
    {"a .NET trace", "convert it with: dotnet-trace convert --format Chromium",
     [](std::string_view head) { return head.starts_with("Nettrace"); }},
    {"gprof's data", "read it with: gprof",
     [](std::string_view head) { return head.starts_with("gmon\1\0\0\0"sv); }},
    {"a massif profile", "read it with: ms_print",
     [](std::string_view head) {
       return head.starts_with("desc: ") && contains(head.substr(0, 4096), "\ntime_unit: ");
     }},
    {"an Android method trace", "record with: simpleperf",
     [](std::string_view head) {
       return head.starts_with("*version\n") || head.starts_with("SLOW\xF3\0"sv);
     }},
};

const ForeignFormat* foreign_format_of(std::string_view head) {
  return std::ranges::find_if(foreign_formats, [&](const auto& it) { return it.recognises(head); });
}

}  // namespace

bool is_foreign_profile(std::string_view head) {
  return foreign_format_of(head) != std::end(foreign_formats);
}

std::optional<Profile> refuse_foreign_profile(PeekStream& stream, const ReadContext& /*context*/) {
  const ForeignFormat& format = *foreign_format_of(stream.head());
  throw ForeignProfile(
      fmt::format("it is {}, which cannot be read; {}", format.name, format.remedy));
}

}  // namespace symbolicate
