#include "formats/profiles/processed/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.h"
#include "formats/profiles/gecko/layout.h"
#include "formats/profiles/gecko/reader.h"
#include "formats/profiles/gecko/side_tables.h"
#include "formats/profiles/processed/column_reader.h"
#include "formats/profiles/processed/meta_reader.h"
#include "formats/profiles/processed/metric_columns.h"
#include "formats/profiles/processed/versions.h"
#include "model/copier.h"

namespace symbolicate::processed {
namespace {

constexpr unsigned first_nudged_version = 38;

FileMappings read_file_mappings(json::Value list) {
  FileMappings mappings;
  for (const json::Value entry : list.elements()) {
    const auto offset = entry["offset"].unsigned_integer();
    if (const auto size = entry["size"].unsigned_integer(); offset && size) {
      mappings.insert({*offset, *size});
    }
  }
  return mappings;
}

Library read_library(json::Value entry) {
  // The further members are ours, for what `perf script` printed and is not yet relative.
  const std::string space = entry["addressSpace"].text();
  return {.id = gecko::read_module_id(entry),
          .address_space = space == "file-offset" ? AddressSpace::file_offset
                           : space == "absolute"  ? AddressSpace::absolute
                                                  : AddressSpace::relative,
          .anchor_name = entry["anchorName"].text(),
          .anchor_address = entry["anchorAddress"].unsigned_integer().value_or(0),
          .file_mappings = read_file_mappings(entry["fileMappings"])};
}

/// Says which thread each is, and gathers them into processes.
class Outline {
 public:
  explicit Outline(Profile& profile) : profile_(profile) {}

  void add_thread(json::Value source) {
    Thread thread{.name = source["name"].text(), .tid = source["tid"].text()};
    std::string type = source["processType"].text();
    if (type.empty() && (thread.name == "Content" || thread.name == "Plugin")) {
      type = thread.name == "Content" ? "tab" : "plugin";
      thread.name = "GeckoMain";
    }
    const json::Value is_main = source["isMainThread"];
    thread.is_main = is_main ? is_main.is_true() : thread.name == "GeckoMain";
    thread.register_time = source["registerTime"].number().value_or(0);
    thread.unregister_time = source["unregisterTime"].number().value_or(no_value);
    thread.extra = read_thread_extras(source);
    with_context(fmt::format("thread \"{}\"", thread.name),
                 [&] { declare_metrics(source, thread.samples, profile_); });

    std::string pid = source["pid"].text();
    if (pid.empty()) {  // Each process's threads follow its main one.
      unknown_processes_ += thread.is_main || unknown_processes_ == 0 ? 1 : 0;
      pid = fmt::format("Unknown Process {}", unknown_processes_);
    }
    const auto [known, is_new] =
        processes_.try_emplace(pid, ProcessIndex(profile_.processes.size()));
    if (is_new) {
      profile_.processes.push_back(
          {.type = type.empty() ? "default" : type,
           .pid = pid,
           .start_time = source["processStartupTime"].number().value_or(0),
           .shutdown_time = source["processShutdownTime"].number().value_or(no_value),
           .profiling_start = source["profilingStartTime"].number().value_or(no_value),
           .profiling_end = source["profilingEndTime"].number().value_or(no_value),
           .earliest_content = source["contentEarliestTime"].number().value_or(no_value),
           .paused = gecko::read_paused_ranges(source["pausedRanges"], 0)});
    }
    thread.process = known->second;
    std::string& name = profile_.processes[thread.process].name;
    name = name.empty() ? source["processName"].text() : name;
    profile_.threads.push_back(std::move(thread));
  }

  void add_counter(json::Value source) {
    const auto process = processes_.find(source["pid"].text());
    const auto thread = source["mainThreadIndex"].unsigned_integer().value_or(no_index);
    if (source.is_cut() || (process == processes_.end() && thread >= profile_.threads.size())) {
      return;
    }
    const json::Value groups = source["sampleGroups"];
    const auto list = groups.elements();
    const TableReader table(!groups ? source : list.empty() ? groups : list[0], "samples", "count");
    Counter counter{
        source["name"].text(),
        source["category"].text(),
        source["description"].text(),
        process != processes_.end() ? process->second
                                    : profile_.threads[ThreadIndex(thread)].process,
        table.times(),
        table.numbers("count"),
        table.optional_numbers("number"),
        source["color"].text(),
        std::string(source["display"].is_object() ? source["display"].validated() : "")};
    for (auto* column : {&counter.time, &counter.count, &counter.number}) {
      std::ranges::replace_if(*column, [](double value) { return std::isnan(value); }, 0);
    }
    if (table.size() > 0) {
      profile_.counters.push_back(std::move(counter));
    }
  }

  void add_overhead(json::Value source) {
    const auto process = processes_.find(source["pid"].text());
    if (source.is_cut() || process == processes_.end()) {
      return;
    }
    const TableReader table(source, "samples", "time");
    Overhead& overhead = profile_.processes[process->second].overhead;
    overhead.statistics = source["statistics"].is_object() ? source["statistics"].validated() : "";
    const std::array columns{table.times(), table.numbers("locking"),
                             table.numbers("expiredMarkerCleaning"), table.numbers("counters"),
                             table.numbers("threads")};
    for (Index row = 0; row < table.size(); ++row) {
      overhead.rows.push_back(
          {columns[0][row], columns[1][row], columns[2][row], columns[3][row], columns[4][row]});
    }
  }

 private:
  Profile& profile_;
  std::map<std::string, ProcessIndex> processes_;
  std::size_t unknown_processes_ = 0;
};

/// The threads that are whole. Of a cut profile they are usable only if what they share came first.
std::vector<json::Value> list_threads(const json::Document& document, unsigned version,
                                      Profile& profile) {
  const json::Value root = document.root();
  std::vector<json::Value> threads = root["threads"].elements();
  gecko::check_thread_count(threads.size());
  const auto cut_at = document.cut_at();
  if (cut_at) {
    const auto is_whole = [&](std::string_view key) { return root[key] && !root[key].is_cut(); };
    std::erase_if(threads, [](json::Value thread) { return thread.is_cut(); });
    if (threads.empty() || !is_whole("meta") || (version >= 41 && !is_whole("libs")) ||
        (version >= 56 && !is_whole("shared"))) {
      throw Error(fmt::format("cut short at byte {}, before any thread is usable", *cut_at));
    }
    profile.warnings.push_back(
        {truncated_code, fmt::format("the profile is cut short at byte {}; all after its first {} "
                                     "threads is lost",
                                     *cut_at, threads.size())});
  }
  if (threads.empty()) {
    throw Error("the profile has no threads");
  }
  return threads;
}

/// Reads a thread that has a stack table of its own, and functions apart from the others'.
void read_lone_thread(json::Value source, std::span<const LibraryIndex> libraries,
                      const Surroundings& around, Thread& thread, StackTable& table,
                      FunctionTable& functions) {
  if (around.shared_strings == nullptr) {
    read_strings(source["stringArray"], thread.marker_strings);
  }
  table = read_stack_table(
      source, libraries, around,
      around.shared_strings != nullptr ? *around.shared_strings : thread.marker_strings, functions);
  read_events(source, table.stacks.size(), around, thread);
  if (around.version < first_nudged_version) {
    nudge_return_addresses(thread, table);
  }
}

}  // namespace

bool is_processed(json::Value root) {
  const auto threads = root["threads"].elements();
  return root["meta"]["preprocessedProfileVersion"].is_number() ||
         (!threads.empty() && threads[0]["stringArray"].is_array());
}

Profile read_json(const std::shared_ptr<const json::Document>& document,
                  const ReadContext& context) {
  const json::Value root = document->root();
  const json::Value meta = root["meta"];
  const std::uint64_t version = meta["preprocessedProfileVersion"].unsigned_integer().value_or(0);
  if (version > newest_version) {
    // Columns change their meaning between versions, so reading on could give wrong frames.
    throw Error(fmt::format("processed version {} is newer than {}, the last that we can read",
                            version, newest_version));
  }
  Profile profile{.warnings = gecko::read_carried_warnings(meta), .storage = {document}};
  Surroundings around{profile.meta, profile.libraries, static_cast<unsigned>(version),
                      !meta["categories"].elements().empty()};
  const std::vector<json::Value> threads = list_threads(*document, around.version, profile);
  profile.meta = read_meta(meta);
  around.string_fields = string_fields_of(meta["markerSchema"]);
  gecko::add_pages(root["pages"], profile, around.doc_shells);

  LibraryList library_list(profile.libraries);
  std::vector<LibraryIndex> libraries;
  for (const json::Value entry : root["libs"].elements()) {
    libraries.push_back(profile.libraries.add(read_library(entry)));
  }
  std::vector<std::vector<LibraryIndex>> own_libraries;
  Outline outline(profile);
  for (const json::Value thread : threads) {
    outline.add_thread(thread);
    own_libraries.emplace_back();
    for (const json::Value entry : thread["libs"].elements()) {  // Before version 41.
      own_libraries.back().push_back(library_list.add({gecko::read_module_id(entry)}));
    }
  }
  for (const json::Value counter : root["counters"].elements()) {
    outline.add_counter(counter);
  }

  for (const json::Value overhead : root["profilerOverhead"].elements()) {
    outline.add_overhead(overhead);
  }
  gecko::add_profiling_log(root["profilingLog"], profile);
  if (const json::Value log = root["profileGatheringLog"]; log.is_object() && !log.is_cut()) {
    profile.gathering_log = log.validated();
  }
  read_metric_meta(meta, profile);
  around.label_sets = profile.label_sets.size();

  SourceStrings shared_strings;
  const json::Value shared = root["shared"];
  const bool tables_are_shared = version >= 60;
  if (version >= 56) {
    around.shared_strings = &shared_strings;
    read_strings(shared["stringArray"], shared_strings);
    read_sources(shared, around, profile);
  }
  profile.stack_tables.resize(tables_are_shared ? 1 : threads.size());
  if (tables_are_shared) {
    profile.stack_tables.front() =
        read_stack_table(shared, libraries, around, shared_strings, profile.functions);
  }

  std::vector<FunctionTable> own_functions(tables_are_shared ? 0 : threads.size());
  std::atomic<bool> has_times = profile.meta.has_times;
  context.budget.for_each(threads.size(), [&](std::size_t i) {
    Thread& thread = profile.threads[ThreadIndex(i)];
    with_context(fmt::format("thread \"{}\"", thread.name), [&] {
      if (tables_are_shared) {
        return read_events(threads[i], profile.stacks_of(thread).stacks.size(), around, thread);
      }
      thread.stack_table = StackTableIndex(i);
      read_lone_thread(threads[i], own_libraries[i].empty() ? libraries : own_libraries[i], around,
                       thread, profile.stack_tables[thread.stack_table], own_functions[i]);
    });
    if (!gecko::settle_times(thread, profile.meta.interval)) {
      has_times = false;
    }
  });
  profile.meta.has_times = has_times;
  for (std::size_t i = 0; i < own_functions.size(); ++i) {
    adopt_functions(std::exchange(own_functions[i], {}), profile.stack_tables[StackTableIndex(i)],
                    profile.functions);
  }
  if (tables_are_shared) {
    drop_unused_stacks(profile, StackTableIndex(0));
  }
  return profile;
}

}  // namespace symbolicate::processed
