#include "formats/profiles/processed/writer.h"

#include <fmt/core.h>

#include <cmath>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/processed/column_writer.h"
#include "formats/profiles/processed/metric_columns.h"
#include "formats/profiles/processed/thread_writer.h"
#include "model/unique_ids.h"

namespace symbolicate {
namespace {

constexpr unsigned processed_version = 49;

void write_extra(const std::vector<RawMember>& members, json::Writer& out) {
  for (const RawMember& member : members) {
    out.key(member.key).raw(member.json);
  }
}

void write_meta(const Profile& profile, json::Writer& out) {
  const Meta& meta = profile.meta;
  out.begin_object().key("preprocessedProfileVersion").integer(processed_version);
  out.key("interval").number(meta.interval).key("startTime").number(meta.start_time);
  out.key("processType").integer(0).key("product").string(meta.product);
  out.key("symbolicated").boolean(true);
  // Members of our own, so that the analyses treat this file as they treat its source.
  out.key("samplesIdleThreads").boolean(meta.samples_idle_threads);
  out.key("hasTimes").boolean(meta.has_times);
  out.key("markersShareClock").boolean(meta.markers_share_clock);
  processed::write_metric_meta(profile, out);
  if (!std::isnan(meta.profiling_start)) {
    out.key("profilingStartTime").raw(json::time_text(meta.profiling_start));
    out.key("profilingEndTime").raw(json::time_text(meta.profiling_end));
  }
  if (!meta.cpu_delta_unit.empty()) {
    out.key("sampleUnits").begin_object().key("time").string("ms").key("eventDelay").string("ms");
    out.key("threadCPUDelta").string(meta.cpu_delta_unit).end_object();
  }
  out.key("categories").array(meta.categories, [&](const Category& category) {
    out.begin_object().key("name").string(category.name).key("color").string(category.color);
    out.key("subcategories").array(category.subcategories, [&](auto& name) { out.string(name); });
    out.end_object();
  });
  out.key("markerSchema").array(meta.marker_schemas, [&](auto& schema) { out.raw(schema.json); });
  // What the viewer needs, and other formats have no reason to say.
  for (const auto& [key, usual] : {std::pair{"version", "36"}, {"stackwalk", "1"}}) {
    const auto given = std::ranges::find(meta.extra, key, &RawMember::key);
    out.key(key).raw(given == meta.extra.end() ? usual : given->json);
  }
  for (const RawMember& member : meta.extra) {
    if (member.key != "version" && member.key != "stackwalk") {
      out.key(member.key).raw(member.json);
    }
  }
  out.end_object();
}

void write_library(const Library& library, json::Writer& out) {
  const ModuleId& id = library.id;
  out.begin_object().key("name").string(id.name).key("path").string(id.path);
  out.key("debugName").string(id.debug_name).key("debugPath").string(id.debug_path);
  out.key("breakpadId").string(id.debug_id).key("codeId").string_or_null(id.code_id);
  out.key("arch").string(id.arch);
  // Members of our own, without which a later run would take these for relative addresses.
  if (library.address_space != AddressSpace::relative) {
    const bool is_absolute = library.address_space == AddressSpace::absolute ||
                             library.address_space == AddressSpace::linked;
    out.key("addressSpace").string(is_absolute ? "absolute" : "file-offset");
    out.key("anchorName").string(library.anchor_name);
    out.key("anchorAddress").integer(library.anchor_address);
  }
  out.end_object();
}

void write_page(const Page& page, json::Writer& out) {
  out.begin_object().key("tabID").integer(page.tab_id);
  out.key("innerWindowID").integer(page.inner_window_id).key("url").string(page.url);
  out.key("embedderInnerWindowID").integer(page.embedder_inner_window_id);
  out.key("isPrivateBrowsing").boolean(page.is_private).end_object();
}

/// Writes the object that `head` has begun, and leaves it open for tables to follow.
void write_open(json::Writer& head, Sink& out) {
  const std::string_view text = head.end_object().text();
  out.write(text.substr(0, text.size() - 1));
}

void write_thread(const Profile& profile, const Thread& thread, const std::string& pid,
                  const std::string& tid, processed::ThreadWriter& tables, Sink& out) {
  const Process& process = profile.processes[thread.process];
  json::Writer head;
  const auto time = [&](std::string_view key, double value) {
    head.key(key).raw(json::time_text(value));
  };
  head.begin_object().key("name").string(thread.name).key("isMainThread").boolean(thread.is_main);
  head.key("processType").string(process.type.empty() ? "default" : process.type);
  if (!process.name.empty() || process.type.empty()) {
    head.key("processName").string(process_label(process));
  }
  head.key("pid").string(pid).key("tid");
  const auto number = parse_decimal(tid);
  number ? head.integer(*number) : head.string(tid);
  time("processStartupTime", process.start_time);
  time("processShutdownTime", process.shutdown_time);
  time("registerTime", thread.register_time);
  time("unregisterTime", thread.unregister_time);
  head.key("pausedRanges").array(process.paused, [&](const PausedRange& range) {
    head.begin_object();
    time("startTime", range.start);
    time("endTime", range.end);
    head.key("reason").string(range.reason).end_object();
  });
  write_extra(thread.extra, head);
  write_open(head, out);
  tables.write_tables(thread, out);
  out.put('}');
}

/// Of the counter's process: its main thread, else any of its threads, else none.
ThreadIndex thread_of(const Profile& profile, const Counter& counter) {
  ThreadIndex found;
  for (const ThreadIndex index : profile.threads.indices()) {
    const Thread& thread = profile.threads[index];
    if (thread.process == counter.process &&
        (!found || (thread.is_main && !profile.threads[found].is_main))) {
      found = index;
    }
  }
  return found;
}

void write_counter(const Counter& counter, const std::string& pid, ThreadIndex thread, Sink& out) {
  namespace cell = processed::cell;
  json::Writer head;
  head.begin_object().key("name").string(counter.name).key("category").string(counter.category);
  head.key("description").string(counter.description).key("pid").string(pid);
  head.key("mainThreadIndex").integer(thread.row());
  write_open(head, out);
  processed::TableWriter table(out, "samples", counter.time.size());
  table.column<cell::time>("time", counter.time).column<cell::number>("count", counter.count);
  if (!counter.number.empty()) {
    table.column<cell::number>("number", counter.number);
  }
  table.end();
  out.put('}');
}

}  // namespace

void write_processed(const Profile& profile, const WriteContext& context, Sink& out) {
  json::Writer head;
  write_meta(profile, head.begin_object().key("meta"));
  head.key("libs").array(profile.libraries, [&](auto& lib) { write_library(lib, head); });
  head.key("pages").array(profile.pages, [&](const Page& page) { write_page(page, head); });
  write_open(head, out);

  UniqueIds unique_pids;
  IndexedVector<ProcessIndex, std::string> pids;
  pids.reserve(profile.processes.size());
  for (const Process& process : profile.processes) {
    pids.push_back(unique_pids.take(process.pid.empty() ? "0" : process.pid));
  }
  const char* separator = "";
  out.write(R"(,"counters":[)");
  for (const Counter& counter : profile.counters) {
    if (const ThreadIndex thread = thread_of(profile, counter); thread && !counter.time.empty()) {
      out.write(std::exchange(separator, ","));
      write_counter(counter, pids[counter.process], thread, out);
    }
  }
  UniqueIds tids;
  processed::ThreadWriter tables(profile, context.metric);
  separator = "";
  out.write(R"(],"threads":[)");
  for (const Thread& thread : profile.threads) {
    out.write(std::exchange(separator, ","));
    write_thread(profile, thread, pids[thread.process],
                 tids.take(thread.tid.empty() ? "0" : thread.tid), tables, out);
  }
  out.write("]}\n");
}

}  // namespace symbolicate
