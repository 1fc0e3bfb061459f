#include "formats/profiles/processed/write/event_writer.h"

#include <algorithm>
#include <cmath>

#include "base/byte_masks.h"
#include "base/text.h"
#include "formats/profiles/processed/metric_columns.h"
#include "formats/profiles/processed/versions.h"
#include "formats/profiles/processed/write/column_writer.h"

namespace symbolicate::processed {
namespace {

/// Steps are shorter than times, and pack better. Each is rounded so that their sum does not drift.
void write_time_steps(const std::vector<double>& times, TableWriter& table) {
  table.column<cell::time>("timeDeltas", times, [last = 0.0](double time) mutable {
    const double rounded = std::nearbyint(time * 1e6) / 1e6;
    return rounded - std::exchange(last, rounded);
  });
}

void write_samples(const Profile& profile, const Samples& samples, const EventFormat& format,
                   EventNumbering& numbering, Sink& out) {
  const MetricWriter metrics(profile, samples, format.shown_metric);
  TableWriter table(out, "samples", samples.size());
  table.member("weightType", metrics.weight_type())
      .column<cell::index>("stack", samples.stack,
                           [&](StackIndex stack) { return numbering.stack(stack); });
  if (format.version > stable_version) {
    write_time_steps(samples.time, table);
  } else {
    table.column<cell::time>("time", samples.time);
  }
  metrics.write_columns(table, out);
  const auto has_values = [](const std::vector<double>& column) {
    return !std::ranges::all_of(column, [](double value) { return std::isnan(value); });
  };
  if (has_values(samples.event_delay)) {
    table.column<cell::time>(samples.delay_is_responsiveness ? "responsiveness" : "eventDelay",
                             samples.event_delay);
  }
  if (!profile.meta.cpu_delta_unit.empty() && has_values(samples.cpu_delta)) {
    table.column<cell::number>("threadCPUDelta", samples.cpu_delta);
  }
  if (!samples.argument_values.empty()) {
    table.column<cell::number>("argumentValues", samples.argument_values);
  }
  table.end();
}

void write_payload(const Thread& thread, const Marker& marker, EventNumbering& numbering,
                   Sink& out) {
  const std::string_view data = numbering.payload(marker);
  if (!marker.cause) {
    write_raw(out, data);
    return;
  }
  const std::string_view fields = data.size() < 2 ? "" : trim(data.substr(1, data.size() - 2));
  const MarkerCause& cause = thread.causes[marker.cause];
  out.put('{');
  json::emit_raw(out, fields);
  out.write(fields.empty() ? R"("cause":{"stack":)" : R"(,"cause":{"stack":)");
  out.commit(cell::index(out.reserve(json::max_number_size), numbering.stack(cause.stack)));
  if (!std::isnan(cause.time)) {
    out.write(R"(,"time":)");
    json::emit_time(out, cause.time);
  }
  if (!cause.tid.empty()) {
    out.write(R"(,"tid":)");
    out.write(cause.tid);
  }
  out.write("}}");
}

void write_markers(const Thread& thread, EventNumbering& numbering, Sink& out) {
  const auto& markers = thread.markers;
  TableWriter(out, "markers", markers.size())
      .column<cell::integer>("name", markers,
                             [&](const Marker& m) { return numbering.string(m.name); })
      .column<cell::time>("startTime", markers, &Marker::start)
      .column<cell::time>("endTime", markers, &Marker::end)
      .column<cell::integer>("phase", markers,
                             [](const Marker& m) { return static_cast<unsigned>(m.phase); })
      .column<cell::row>("category", markers, &Marker::category)
      .column("data", markers,
              [&, ahead = std::size_t{8}](const Marker& marker) mutable {
                // The text that they were read from has long left the processor's cache.
                prefetch(markers[std::min(ahead++, markers.size() - 1)].data);
                write_payload(thread, marker, numbering, out);
              })
      .end();
}

void write_allocations(const std::vector<Allocation>& rows, bool are_js, EventNumbering& numbering,
                       Sink& out) {
  if (rows.empty()) {
    return;
  }
  TableWriter table(out, are_js ? "jsAllocations" : "nativeAllocations", rows.size());
  table.member("weightType", R"("bytes")")
      .column<cell::time>("time", rows, &Allocation::time)
      .column<cell::number>("weight", rows, &Allocation::bytes)
      .column<cell::index>("stack", rows,
                           [&](const Allocation& row) { return numbering.stack(row.stack); });
  const auto raw_column = [&](std::string_view name, std::string_view Allocation::* field) {
    table.column(name, rows, [&](const Allocation& row) { write_raw(out, row.*field); });
  };
  if (are_js) {
    raw_column("className", &Allocation::class_name);
    raw_column("typeName", &Allocation::type_name);
    raw_column("coarseType", &Allocation::coarse_type);
    raw_column("inNursery", &Allocation::in_nursery);
  } else if (!rows.front().memory_address.empty()) {
    raw_column("memoryAddress", &Allocation::memory_address);
    raw_column("threadId", &Allocation::thread_id);
  }
  table.end();
}

}  // namespace

void write_events(const Profile& profile, const Thread& thread, const EventFormat& format,
                  EventNumbering& numbering, Sink& out) {
  write_samples(profile, thread.samples, format, numbering, out);
  write_markers(thread, numbering, out);
  write_allocations(thread.js_allocations, true, numbering, out);
  write_allocations(thread.native_allocations, false, numbering, out);
}

}  // namespace symbolicate::processed
