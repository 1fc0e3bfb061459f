#include "formats/profiles/processed/write/outline_writer.h"

#include <fmt/core.h>

#include <cmath>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/gecko/side_tables.h"
#include "formats/profiles/processed/marker_schemas.h"
#include "formats/profiles/processed/metric_columns.h"
#include "formats/profiles/processed/versions.h"
#include "formats/profiles/processed/write/column_writer.h"
#include "formats/profiles/processed/write/counter_display.h"
#include "model/unique_ids.h"

namespace symbolicate::processed {
namespace {

void write_extra(const std::vector<RawMember>& members, json::Writer& out) {
  for (const RawMember& member : members) {
    out.key(member.key).raw(member.json);
  }
}

void write_meta(const Profile& profile, unsigned version, json::Writer& out) {
  const Meta& meta = profile.meta;
  out.begin_object().key("preprocessedProfileVersion").integer(version);
  out.key("interval").number(meta.interval).key("startTime").number(meta.start_time);
  out.key("processType").integer(0).key("product").string(meta.product);
  out.key("symbolicated").boolean(true);
  // Members of our own, so that the analyses treat this file as they treat its source.
  out.key("samplesIdleThreads").boolean(meta.samples_idle_threads);
  out.key("hasTimes").boolean(meta.has_times);
  out.key("markersShareClock").boolean(meta.markers_share_clock);
  write_metric_meta(profile, out);
  if (const std::string warnings = gecko::carried_warnings_json(profile.warnings);
      !warnings.empty()) {
    out.key(gecko::carried_warnings_key).raw(warnings);
  }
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
  out.key("markerSchema");
  version == stable_version
      ? out.array(meta.marker_schemas, [&](auto& schema) { out.raw(schema.json); })
      : out.raw(newest_marker_schemas(meta));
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
  if (!meta.extensions.empty()) {
    out.key("extensions").begin_object();
    out.key("id").array(meta.extensions, [&](auto& it) { out.string(it.id); });
    out.key("name").array(meta.extensions, [&](auto& it) { out.string(it.name); });
    out.key("baseURL").array(meta.extensions, [&](auto& it) { out.string(it.base_url); });
    out.key("length").integer(meta.extensions.size()).end_object();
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
  if (!library.file_mappings.empty()) {
    out.key("fileMappings").array(library.file_mappings, [&](const FileMapping& mapping) {
      out.begin_object().key("offset").integer(mapping.file_offset);
      out.key("size").integer(mapping.size).end_object();
    });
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
  json::emit_raw(out, text.substr(0, text.size() - 1));
}

void open_thread(const Profile& profile, const Thread& thread, const std::string& pid,
                 const std::string& tid, Sink& out) {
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
  // Members of our own, which tell whether sampling began late or the buffer wrapped.
  for (const auto& [key, value] : {std::pair{"profilingStartTime", process.profiling_start},
                                   {"profilingEndTime", process.profiling_end},
                                   {"contentEarliestTime", process.earliest_content}}) {
    if (!std::isnan(value)) {
      time(key, value);
    }
  }
  write_extra(thread.extra, head);
  write_open(head, out);
}

void write_counter(const Counter& counter, const std::string& pid, ThreadIndex thread,
                   unsigned version, Sink& out) {
  json::Writer head;
  head.begin_object().key("name").string(counter.name).key("category").string(counter.category);
  head.key("description").string(counter.description).key("pid").string(pid);
  head.key("mainThreadIndex").integer(thread.row());
  if (version > stable_version || !counter.display.empty()) {
    head.key("display").raw(counter_display(counter));
  } else if (!counter.color.empty()) {
    head.key("color").string(counter.color);
  }
  write_open(head, out);
  TableWriter table(out, "samples", counter.time.size());
  table.column<cell::time>("time", counter.time).column<cell::number>("count", counter.count);
  if (!counter.number.empty()) {
    table.column<cell::number>("number", counter.number);
  }
  table.end();
  out.put('}');
}

}  // namespace

OutlineWriter::OutlineWriter(const Profile& profile, unsigned version)
    : profile_(profile), version_(version), main_threads_(profile.processes.size()) {
  UniqueIds pids;
  for (const Process& process : profile.processes) {
    pids_.add(pids.take(process.pid.empty() ? "0" : process.pid));
  }
  for (const ThreadIndex index : profile.threads.indices()) {
    const Thread& thread = profile.threads[index];
    ThreadIndex& main = main_threads_[thread.process];
    main = !main || (thread.is_main && !profile.threads[main].is_main) ? index : main;
  }
}

void OutlineWriter::write_all_but_threads(Sink& out) const {
  json::Writer head;
  write_meta(profile_, version_, head.begin_object().key("meta"));
  head.key("libs").array(profile_.libraries, [&](auto& lib) { write_library(lib, head); });
  head.key("pages").array(profile_.pages, [&](const Page& page) { write_page(page, head); });
  if (!profile_.profiling_log.empty()) {
    write_extra(profile_.profiling_log, head.key("profilingLog").begin_object());
    head.end_object();
  }
  if (json::Value(profile_.gathering_log).is_object()) {
    head.key("profileGatheringLog").raw(profile_.gathering_log);
  }
  write_open(head, out);
  write_counters(out);
  write_overheads(out);
}

void OutlineWriter::write_counters(Sink& out) const {
  const char* separator = "";
  out.write(R"(,"counters":[)");
  for (const Counter& counter : profile_.counters) {
    if (const ThreadIndex thread = main_threads_[counter.process];
        thread && !counter.time.empty()) {
      out.write(std::exchange(separator, ","));
      write_counter(counter, pids_[counter.process], thread, version_, out);
    }
  }
  out.put(']');
}

void OutlineWriter::write_overheads(Sink& out) const {
  bool is_first = true;
  for (const ProcessIndex process : profile_.processes.indices()) {
    const auto& [rows, statistics] = profile_.processes[process].overhead;
    if (rows.empty() || !main_threads_[process]) {
      continue;
    }
    out.write(std::exchange(is_first, false) ? R"(,"profilerOverhead":[)" : ",");
    json::Writer head;
    head.begin_object().key("pid").string(pids_[process]);
    head.key("mainThreadIndex").integer(main_threads_[process].row());
    if (!statistics.empty()) {
      head.key("statistics").raw(statistics);
    }
    write_open(head, out);
    TableWriter(out, "samples", rows.size())
        .column<cell::time>("time", rows, &Overhead::Row::time)
        .column<cell::number>("locking", rows, &Overhead::Row::locking)
        .column<cell::number>("expiredMarkerCleaning", rows,
                              &Overhead::Row::expired_marker_cleaning)
        .column<cell::number>("counters", rows, &Overhead::Row::counters)
        .column<cell::number>("threads", rows, &Overhead::Row::threads)
        .end();
    out.put('}');
  }
  out.write(is_first ? "" : "]");
}

void OutlineWriter::write_threads(Sink& out,
                                  const std::function<void(const Thread&)>& write_tables) const {
  UniqueIds tids;
  const char* separator = "";
  out.put('[');
  for (const Thread& thread : profile_.threads) {
    out.write(std::exchange(separator, ","));
    open_thread(profile_, thread, pids_[thread.process],
                tids.take(thread.tid.empty() ? "0" : thread.tid), out);
    write_tables(thread);
    out.put('}');
  }
  out.put(']');
}

}  // namespace symbolicate::processed
