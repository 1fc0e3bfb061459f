#include "formats/profiles/etl/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/etl/buffers.h"
#include "formats/profiles/etl/decoder.h"
#include "formats/profiles/etl/profile.h"

namespace symbolicate {
namespace etl {
namespace {

/// `label` goes before each of the file's warnings.
void read_file(PeekStream& stream, std::string_view label, const Options& options, Decoder& decoder,
               Trace& trace) {
  BufferReader buffers(stream, options.max_unpacked_bytes);
  if (buffers.header().start_ticks < trace.start_ticks) {
    trace.start_ticks = buffers.header().start_ticks;
    trace.start_time = unix_milliseconds(buffers.header().start_date);
  }
  while (const auto records = buffers.next()) {
    if (options.cancelled && options.cancelled()) {
      throw Cancelled();
    }
    for (const Record& record : *records) {
      decoder.add(record);
    }
  }
  for (Warning& warning : buffers.warnings()) {
    warning.message.insert(0, label);
    trace.warnings.push_back(std::move(warning));
  }
}

template <typename What>
bool has_event(const Trace& trace) {
  return std::ranges::any_of(
      trace.events, [](const Event& event) { return std::holds_alternative<What>(event.what); });
}

}  // namespace

Trace read_trace(PeekStream& stream, std::span<const FileRef> parts, Purpose purpose,
                 const Options& options) {
  const LogHeader header = read_log_header(stream.head());
  Trace trace{.start_ticks = UINT64_MAX,
              .ticks_per_millisecond = static_cast<double>(header.frequency) / 1000};
  Decoder decoder(trace, purpose, header);
  read_file(stream, "", options, decoder, trace);
  std::string names;
  for (const FileRef& part : parts) {
    const std::string name(base_name(part.location));
    with_context(name, [&] {
      read_file(*unpack(part.open(), options.max_unpacked_bytes), name + ": ", options, decoder,
                trace);
    });
    names += (names.empty() ? "" : ", ") + name;
  }
  if (!names.empty()) {
    trace.warnings.push_back(
        {"joined", "these parts of the recording were joined to the kernel's file: " + names,
         true});
  }
  decoder.finish();
  return trace;
}

}  // namespace etl

std::optional<Profile> read_etl(PeekStream& stream, const ReadContext& context) {
  using namespace etl;
  Trace trace = read_trace(stream, context.parts, Purpose::profile, context.options);
  const bool has_samples = has_event<etl::Sample>(trace);
  if (has_samples && !has_event<ImageSeen>(trace)) {
    trace.warnings.push_back({"no-modules",
                              "it lists no images, so its frames stay addresses; "
                              "record with PROC_THREAD+LOADER, and stop the session"});
  } else if (has_samples && !trace.images.has_ids()) {
    trace.warnings.push_back({"unmerged",
                              "it was not merged, so its images have no PDB ids, and most "
                              "no time stamp; on the machine that recorded it, run "
                              "`xperf -merge IN.etl OUT.etl`",
                              true});
  }
  if (has_samples || !trace.markers.empty()) {
    return profile_of(std::move(trace), "Windows event trace");
  }
  for (const Warning& warning : trace.warnings) {
    if (!warning.note && warning.code != "lost-events") {
      throw Error("no sample could be read: " + warning.message);
    }
  }
  if (!context.named_by_user) {
    return std::nullopt;
  }
  throw Error(
      "this trace has no samples and no TraceLogging events; record, as an administrator, with "
      "`xperf -on PROC_THREAD+LOADER+PROFILE -stackwalk Profile`, or use `symbolicate io` for its "
      "file and network I/O");
}

}  // namespace symbolicate
