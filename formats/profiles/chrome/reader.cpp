#include "formats/profiles/chrome/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "formats/profiles/chrome/markers.h"
#include "formats/profiles/chrome/samples.h"
#include "symbolicate/error.h"

namespace symbolicate::chrome {
namespace {

void warn_of_cut(const json::Document& document, Recording& recording) {
  if (const auto at = document.cut_at()) {
    recording.warn(truncated_code, fmt::format("cut short at byte {}; what follows is lost", *at));
  }
}

Profile read_cpu_profile(const json::Document& document, json::Value value) {
  CpuProfile cpu;
  json::Cursor cursor = value.cursor();
  cpu.read(cursor);
  cpu.start = std::isnan(cpu.start) ? 0 : cpu.start;
  Recording recording;
  set_meta(recording.profile.meta);
  recording.profile.meta.product = "V8";
  warn_of_cut(document, recording);
  const ThreadIndex thread =
      recording.add_thread(recording.add_process("V8", ""), "JavaScript", "");
  add_samples(cpu, cpu.start, value.is_cut(), thread, recording);
  if (value.is_cut() && recording.profile.threads[thread].samples.size() == 0) {
    throw Error("cut short before its first sample");
  }
  return std::move(recording).finish();
}

class TraceReader {
 public:
  explicit TraceReader(const json::Document& document) : document_(document) {
    set_meta(profile_.meta);
  }

  Profile read(json::Value events) {
    json::Cursor cursor = events.cursor();
    cursor.array([&] {
      const char* const start = cursor.peek() == '{' ? cursor.position() : nullptr;
      const TraceEvent event = take_event(cursor);
      last_is_cut_ = json::Value({start, cursor.position()}, &document_).is_cut();
      if (!last_is_cut_) {
        add(event);
      }
    });
    // The format lets a bare array stay open, so that a program can write it as it goes.
    if (last_is_cut_ || !document_.root().is_array()) {
      warn_of_cut(document_, recording_);
    }
    if (std::isnan(origin_) && events.is_cut()) {
      throw Error("cut short before its first event");
    }
    markers_.finish();
    add_profiles();
    for (Thread& thread : profile_.threads) {
      for (Marker& marker : thread.markers) {
        marker.start = (marker.start - origin_) / 1000;
        marker.end = (marker.end - origin_) / 1000;
      }
    }
    report_losses();
    return std::move(recording_).finish();
  }

 private:
  /// One run of V8's sampler.
  struct Sampling {
    ThreadIndex thread;  ///< That of its first event. The chunks come from the sampler's own.
    std::vector<std::pair<double, json::Value>> parts;
  };

  void add(const TraceEvent& event) {
    if (event.phase == 'M') {
      return add_name(event);
    }
    if (!std::isfinite(event.time)) {
      timeless_ += event.phase != 0 ? 1U : 0U;
      return;
    }
    origin_ = event.time > 0 || std::isnan(origin_) ? std::fmin(origin_, event.time) : origin_;
    const bool is_whole = event.is_named("CpuProfile");
    const bool is_chunk = event.is_named("ProfileChunk");
    if (!is_whole && !is_chunk && !(event.is_named("Profile") && event.args["data"]["startTime"])) {
      return markers_.add(event, thread_of(event));
    }
    Sampling& sampling = samplings_[{event.pid.raw(), is_whole ? event.args.raw() : event.id}];
    if (!is_chunk) {
      sampling.thread = thread_of(event);
    }
    sampling.parts.emplace_back(event.time, event.args["data"]);
  }

  void add_name(const TraceEvent& event) {
    if (event.is_named("thread_name")) {
      Thread& thread = profile_.threads[thread_of(event)];
      thread.name = event.args["name"].text();
      thread.is_main |= thread.name.starts_with("Cr") && thread.name.ends_with("Main");
    } else if (event.is_named("process_name")) {
      profile_.processes[process_of(event)].name = event.args["name"].text();
    }
  }

  ProcessIndex process_of(const TraceEvent& event) {
    ProcessIndex& process = processes_[event.pid.raw()];
    return process = process ? process : recording_.add_process("", event.pid.text());
  }

  ThreadIndex thread_of(const TraceEvent& event) {
    const std::pair key(event.pid.raw(), event.tid.raw());
    if (!last_thread_ || key != last_key_) {
      ThreadIndex& thread = threads_[key];
      thread =
          thread ? thread : recording_.add_thread(process_of(event), "Thread", event.tid.text());
      last_key_ = key;
      last_thread_ = thread;
    }
    return last_thread_;
  }

  void add_profiles() {
    std::vector<std::pair<CpuProfile, ThreadIndex>> profiles;
    for (auto& [key, sampling] : samplings_) {
      std::ranges::stable_sort(sampling.parts, {}, [](const auto& part) { return part.first; });
      CpuProfile cpu;
      for (const auto& [time, data] : sampling.parts) {
        if (json::Cursor cursor = data.cursor(); data.is_object()) {
          cpu.read(cursor);
          cpu.lines.resize(cpu.samples.size());
        }
      }
      if (!sampling.thread || cpu.time_deltas.empty() || std::isnan(cpu.start)) {
        unplaced_ += cpu.samples.size();
      } else {
        origin_ = std::fmin(origin_, cpu.start);
        profiles.emplace_back(std::move(cpu), sampling.thread);
      }
    }
    for (const auto& [cpu, thread] : profiles) {
      add_samples(cpu, origin_, false, thread, recording_);
    }
    if (profiles.empty()) {
      recording_.warn("no-cpu-profile",
                      "it has events, but no samples of V8; record it with the category "
                      "disabled-by-default-v8.cpu_profiler");
    }
  }

  void report_losses() {
    if (timeless_ > 0) {
      recording_.warn("timeless-events",
                      fmt::format("{} events were skipped: they have no time", timeless_));
    }
    if (unplaced_ > 0) {
      recording_.warn("lost-profile-start",
                      fmt::format("{} samples were skipped: the event that gives their thread "
                                  "and time is missing, as after a full buffer",
                                  unplaced_));
    }
    if (const json::Value samples = document_.root()["samples"]; !samples.elements().empty()) {
      recording_.warn("unread-samples", "its list of \"samples\", which is not V8's, was not read");
    }
  }

  using Pair = std::pair<std::string_view, std::string_view>;

  const json::Document& document_;
  Recording recording_;
  Profile& profile_ = recording_.profile;
  MarkerMaker markers_{profile_};
  std::map<std::string_view, ProcessIndex> processes_;
  std::map<Pair, ThreadIndex> threads_;  ///< By pid and tid.
  std::map<Pair, Sampling> samplings_;   ///< By pid and id.
  Pair last_key_;
  ThreadIndex last_thread_;
  double origin_ = no_value;  ///< The earliest time.
  bool last_is_cut_ = false;
  std::size_t timeless_ = 0;
  std::size_t unplaced_ = 0;
};

bool is_cpu_profile(json::Value value) {
  const json::Value nodes = value["nodes"];
  const std::string_view start = (nodes ? nodes : value["head"]).raw().substr(0, 4096);
  return contains(start, "\"functionName\"") && !contains(start, "\"selfSize\"");
}

}  // namespace

bool opens_like_profile(std::string_view head) {
  return contains(head, "\"traceEvents\"") || contains(head, "\"callFrame\"") ||
         is_event_array(head);
}

bool is_event_array(std::string_view head) {
  head = trim(head);
  return consume_prefix(head, "[") && trim(head).starts_with('{') && contains(head, "\"ph\"");
}

std::optional<Profile> read_json(const json::Document& document) {
  const json::Value root = document.root();
  if (const json::Value events = root.is_array() ? root : root["traceEvents"]; events.is_array()) {
    return TraceReader(document).read(events);
  }
  // The DevTools protocol's answer to Profiler.stop is often saved as it came.
  for (const json::Value value : {root, root["profile"], root["result"]["profile"]}) {
    if (is_cpu_profile(value)) {
      return read_cpu_profile(document, value);
    }
  }
  return std::nullopt;
}

}  // namespace symbolicate::chrome
