#include "formats/profiles/gecko/reader.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "base/errors.h"
#include "base/os/memory.h"
#include "formats/profiles/gecko/old_schemas.h"
#include "formats/profiles/gecko/rewriter.h"
#include "formats/profiles/gecko/side_tables.h"
#include "formats/profiles/gecko/thread_reader.h"
#include "formats/profiles/gecko/visual_metrics.h"
#include "model/copier.h"

namespace symbolicate::gecko {
namespace {

constexpr unsigned newest_version = 36;
constexpr unsigned first_version_with_schemas = 22;

std::string first_text(const std::vector<json::Value>& threads, std::string_view key) {
  for (const json::Value thread : threads) {
    if (const json::Value value = thread[key]) {
      return value.text();
    }
  }
  return {};
}

Process read_process(const ProcessText& text, json::Value root_meta, std::size_t index) {
  Process process{first_text(text.threads, "processName"), first_text(text.threads, "processType"),
                  first_text(text.threads, "pid")};
  if (process.type.empty()) {
    const std::string main_thread = first_text(text.threads, "name");
    process.type = main_thread == "Content"  ? "tab"
                   : main_thread == "Plugin" ? "plugin"
                                             : "default";
  }
  if (process.pid.empty()) {
    process.pid = fmt::format("Unknown Process {}", index + 1);
  }
  const auto start = text.meta["startTime"].number();
  const auto root_start = root_meta["startTime"].number();
  process.start_time = start && root_start ? *start - *root_start : 0;
  const auto time = [&](std::string_view key) {
    return text.meta[key].number().value_or(no_value) + process.start_time;
  };
  process.shutdown_time = time("shutdownTime");
  process.profiling_start = time("profilingStartTime");
  process.profiling_end = time("profilingEndTime");
  process.earliest_content = time("contentEarliestTime");
  process.paused = read_paused_ranges(text.object["pausedRanges"], process.start_time);
  process.overhead = read_overhead(text.object["profilerOverhead"], process.start_time);
  return process;
}

void describe_thread(json::Value source, double shift, Thread& thread) {
  thread.name = source["name"].text();
  if (!source["name"] || (thread.name == "Content" && !source["processType"])) {
    thread.name = "GeckoMain";
  }
  thread.is_main = thread.name == "GeckoMain";
  thread.tid = source["tid"].text();
  thread.register_time = source["registerTime"].number().value_or(0) + shift;
  thread.unregister_time = source["unregisterTime"].number().value_or(no_value) + shift;
  thread.extra = read_thread_extras(source);
}

struct ThreadText {
  json::Value object;
  json::Value samples;
  ProcessIndex process;
};

std::vector<ThreadText> list_threads(const Layout& layout) {
  std::vector<ThreadText> threads;
  if (layout.bare_samples) {
    threads.push_back({{}, layout.bare_samples, ProcessIndex(0)});
  }
  for (Index process = 0; process < layout.processes.size(); ++process) {
    for (const json::Value thread : layout.processes[process].threads) {
      threads.push_back({thread, thread["samples"], ProcessIndex(process)});
    }
  }
  return threads;
}

std::string describe_cut(const Layout& layout, std::size_t cut_at) {
  std::string message = fmt::format("the profile is cut short at byte {}; lost: ", cut_at);
  for (const std::string& loss : layout.losses) {
    message += loss + ", and ";
  }
  return message + "any threads and processes that followed";
}

/// Leaves nothing in the thread that points into the text that it was read from.
void copy_payloads(Thread& thread) {
  TextArena copies;
  const auto copy = [&](auto&... texts) { ((texts = copies.keep(texts)), ...); };
  for (Marker& marker : thread.markers) {
    copy(marker.data);
  }
  for (MarkerCause& cause : thread.causes) {
    copy(cause.tid);
  }
  for (auto* allocations : {&thread.js_allocations, &thread.native_allocations}) {
    for (Allocation& it : *allocations) {
      copy(it.class_name, it.type_name, it.coarse_type, it.in_nursery, it.memory_address,
           it.thread_id);
    }
  }
  thread.payloads = std::move(copies);
}

/// All but the threads.
Profile read_outline(const Layout& layout, DocShellIds& doc_shells) {
  const ProcessText& root = layout.processes.front();
  Profile profile{.meta = read_meta(root.meta)};
  profile.warnings = read_carried_warnings(root.meta);
  profile.meta.samples_idle_threads = true;
  profile.meta.markers_share_clock = !layout.is_devtools_recording;
  if (const json::Value log = root.object["profileGatheringLog"]; !log.is_cut()) {
    profile.gathering_log = log.validated();
  }
  for (const ProcessText& process : layout.processes) {
    const ProcessIndex index =
        profile.processes.add(read_process(process, root.meta, profile.processes.size()));
    add_marker_schemas(process.meta["markerSchema"], profile.meta);
    add_pages(process.object["pages"], profile, doc_shells);
    add_counters(process.object["counters"], index, profile);
    add_profiling_log(process.object["profilingLog"], profile);
  }
  if (layout.version < first_version_with_schemas) {
    add_schemas_of_old_markers(profile.meta);
  }
  auto cut_at = layout.document->cut_at();
  for (const NestedText& nested : layout.nested) {
    profile.storage.push_back(nested.document);
    cut_at = cut_at ? cut_at : nested.document->cut_at();
  }
  if (cut_at) {
    profile.warnings.push_back({truncated_code, describe_cut(layout, *cut_at)});
  }
  if (layout.version > newest_version) {
    profile.warnings.push_back(
        {"newer-version", fmt::format("Gecko version {} is newer than {}, the last that we know; "
                                      "it was read by its own schemas",
                                      layout.version, newest_version)});
  }
  return profile;
}

}  // namespace

bool settle_times(Thread& thread, double interval) {
  std::vector<double>& times = thread.samples.time;
  bool has_times = times.empty();
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (std::isnan(times[row])) {
      times[row] = row == 0 ? 0 : times[row - 1] + (has_times ? 0 : interval);
    } else {
      has_times = true;
    }
  }
  sort_by_time(thread);
  return has_times;
}

Profile read_json(std::shared_ptr<const json::Document> document, const ReadContext& context) {
  if (const json::Value text = wrapped_text(document->root())) {
    return read_text(Buffer(text.text()), read_given_names(document->root()["symbolicationTable"]),
                     context);
  }
  Layout layout = find_layout(std::move(document));
  const std::vector<ThreadText> threads = list_threads(layout);
  if (threads.empty()) {
    const auto cut_at = layout.document->cut_at();
    throw Error(cut_at ? fmt::format("cut short at byte {}, before any thread is usable", *cut_at)
                       : "the profile has no threads");
  }
  DocShellIds doc_shells;
  Profile profile = read_outline(layout, doc_shells);

  const json::Value meta = layout.processes.front().meta;
  std::vector<json::Value> libs;
  libs.reserve(layout.processes.size());
  IndexedVector<ProcessIndex, std::vector<SourceIndex>> sources;
  for (const ProcessText& process : layout.processes) {
    libs.push_back(process.libs);
    sources.add(add_sources(process.object["sources"], profile));
  }
  std::vector<LibraryMap> maps = read_library_maps(libs, meta["abi"].text(), profile);
  GivenNames names = read_given_names(layout.symbolication_table);
  const bool has_category_list = !meta["categories"].elements().empty();

  std::vector<std::size_t> largest_first(threads.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](std::size_t i) { return threads[i].object.raw().size(); });
  const bool has_tracer_events = std::ranges::any_of(
      threads, [](const ThreadText& it) { return !!it.object["jsTracerEvents"]; });
  // A small text is better kept: its memory then serves the next profile's.
  const bool discards_text =
      !context.for_rewriting && layout.document->text().size() > std::size_t{16} << 20;
  if (!discards_text) {
    profile.storage.push_back(layout.document);
  }
  std::vector<std::vector<AddressSite>> sites(threads.size());
  std::atomic<bool> has_times = true;
  std::vector<LoneThread> read(threads.size());
  context.budget.for_each(threads.size(), [&](std::size_t turn) {
    const std::size_t index = largest_first[turn];
    const ThreadText& text = threads[index];
    const ThreadContext surroundings{
        profile.meta,      {maps[text.process.row()], names, sources[text.process]},
        doc_shells,        layout.version,
        has_category_list, profile.processes[text.process].start_time};
    read[index] = with_context(fmt::format("thread \"{}\"", text.object["name"].text()), [&] {
      return text.samples.is_array()
                 ? read_object_thread(text.samples, text.object["markers"], surroundings,
                                      context.for_rewriting ? &sites[index] : nullptr)
                 : read_table_thread(text.object, surroundings);
    });
    Thread& thread = read[index].thread;
    thread.process = text.process;
    describe_thread(text.object, surroundings.shift, thread);
    if (!settle_times(thread, profile.meta.interval)) {
      has_times = false;
    }
    if (discards_text) {
      copy_payloads(thread);
      discard_pages(text.object.raw());
    }
  });
  profile.meta.has_times = has_times;
  for (auto& [thread, stacks, functions] : read) {
    adopt_functions(std::exchange(functions, {}), stacks, profile.functions);
    thread.stack_table = profile.stack_tables.add(std::move(stacks));
    profile.threads.add(std::move(thread));
  }

  add_visual_progress(meta["visualMetrics"], profile);
  if (has_tracer_events) {
    profile.warnings.push_back(
        {"left-out", "the events of the old JavaScript tracer are not read", true});
  }

  if (context.for_rewriting) {
    profile.rewriter =
        json_rewriter({std::move(layout), std::move(maps), std::move(names), std::move(sites),
                       profile.libraries, carried_warnings_json(profile.warnings)});
  }
  return profile;
}

}  // namespace symbolicate::gecko
