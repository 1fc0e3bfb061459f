#include "formats/profiles/gecko/markers.h"

#include <cmath>

#include "base/json/writer.h"

namespace symbolicate::gecko {
namespace {

/// The processed format has a collection's phases in microseconds, and its shares as fractions.
[[gnu::noinline]] void convert_gc_timings(Payload& payload, std::string_view phases_key) {
  json::Writer out;
  out.begin_object();
  for (const auto& [key, value] : payload["timings"].members()) {
    if (key == phases_key) {
      out.key("phase_times").begin_object();
      for (const auto& [phase, time] : value.members()) {
        out.key(phase).number(time.number().value_or(no_value) * 1000);
      }
      out.end_object();
    } else if (key.starts_with("mmu_")) {
      out.key(key).number(value.number().value_or(no_value) / 100);
    } else {
      out.key(key).raw(value.raw());
    }
  }
  payload.set("timings", out.end_object().text());
}

[[gnu::noinline]] void upgrade_payload(Payload& payload, std::string_view name,
                                       const DocShellIds& doc_shells) {
  if (payload.is("category", "VsyncTimestamp")) {
    payload.set("type", R"("VsyncTimestamp")");
  } else if (payload.is("category", "DOMEvent")) {
    payload.set("type", R"("DOMEvent")");
  } else if (payload.is("type", "DiskIO")) {
    payload.set("type", R"("FileIO")");
  } else if (name == "CompositorScreenshot" && payload["url"]) {
    payload.set("type", R"("CompositorScreenshot")");
  }
  if (const json::Value doc_shell = payload["docShellId"]) {
    const auto page = doc_shells.find(doc_shell_key(doc_shell, payload["docshellHistoryId"]));
    if (page != doc_shells.end()) {
      payload.set("innerWindowID", std::to_string(page->second));
    }
  }
}

[[gnu::noinline]] Allocation make_allocation(const Payload& payload, double time,
                                             StackIndex stack) {
  const auto text = [&](std::string_view key) { return payload[key].raw(); };
  return {time,
          payload["size"].number().value_or(0),
          stack,
          text("className"),
          text("typeName"),
          text("coarseType"),
          text("inNursery"),
          text("memoryAddress"),
          text("threadId")};
}

}  // namespace

[[gnu::flatten, gnu::noinline]] void MarkerConverter::add(const Marker& marker,
                                                          Payload& payload) const {
  const auto on_clock = [&](double time, bool is_used) {
    return !is_used ? no_value : (std::isnan(time) ? 0 : time) + shift;
  };
  const double start = on_clock(marker.start, marker.phase != MarkerPhase::end);
  const double end = on_clock(
      marker.end, marker.phase == MarkerPhase::interval || marker.phase == MarkerPhase::end);
  if (version < 21) {
    upgrade_payload(payload, thread.marker_strings[marker.name], doc_shells);
  }

  if (payload["cause"]["stack"]) {  // An index into a stack table that is no more.
    payload.erase("cause");
  }
  MarkerCause cause;
  if (payload["stack"] && payload.backtrace().samples) {
    cause = read_cause(payload.backtrace());
    payload.erase("stack");
  }

  const std::string_view type = payload["type"].raw();
  if (const bool is_js = type == R"("JS allocation")"; is_js || type == R"("Native allocation")") {
    (is_js ? thread.js_allocations : thread.native_allocations)
        .push_back(make_allocation(payload, std::fmin(start, end), cause.stack));
    return;
  }
  if (shift != 0) {
    payload.shift_times(shift);
  }
  if (type == R"("IPC")" && payload["otherPid"].is_number()) {
    payload.set("otherPid", '"' + payload["otherPid"].text() + '"');
  } else if (type == R"("GCSlice")" && payload["timings"].is_object()) {
    convert_gc_timings(payload, "times");
  } else if (type == R"("GCMajor")" && payload["timings"]["status"].text() == "completed") {
    convert_gc_timings(payload, "totals");
  }

  Marker& added = thread.markers.emplace_back(marker);
  added.start = start;
  added.end = end;
  added.data = payload.text(thread.payloads);
  if (cause.stack) {
    added.cause = thread.causes.add({cause.stack, cause.time + shift, payload.backtrace().tid});
  }
}

[[gnu::noinline]] void MarkerConverter::add_unphased(Marker marker, double time,
                                                     Payload& payload) const {
  const auto start = payload["startTime"].number();
  const auto end = payload["endTime"].number();
  if (!payload.is("type", "Network") && !payload.is("type", "IPC")) {
    payload.erase("startTime");
    payload.erase("endTime");
  }
  const auto add_as = [&](MarkerPhase phase, double from, double to) {
    marker.phase = phase;
    marker.start = from;
    marker.end = to;
    add(marker, payload);
  };
  if (version < 10 && start && end && thread.marker_strings[marker.name] == "DOMEvent") {
    if (!payload["eventType"] && payload["type"]) {
      payload.set("eventType", payload["type"].raw());
    }
    payload.set("type", R"("DOMEvent")");
    add_as(MarkerPhase::start, *start, no_value);
    add_as(MarkerPhase::end, no_value, *end);
  } else if (payload.is("type", "tracing") && payload.is("interval", "start")) {
    add_as(MarkerPhase::start, time, no_value);
  } else if (payload.is("type", "tracing") && payload.is("interval", "end")) {
    add_as(MarkerPhase::end, no_value, time);
  } else if (start && end && *start != *end) {
    add_as(MarkerPhase::interval, *start, *end);
  } else {
    add_as(MarkerPhase::instant, start.value_or(time), no_value);
  }
}

}  // namespace symbolicate::gecko
