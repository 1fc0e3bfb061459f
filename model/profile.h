#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/functions.h"
#include "model/sources.h"
#include "model/stack_table.h"
#include "model/thread.h"
#include "symbolicate/report.h"

// The one model that every reader makes and every writer takes. Times are milliseconds after
// `Meta::start_time`, on one clock for all processes. A reader checks every index that it stores,
// so nothing later needs to.
namespace symbolicate {

class Rewriter;

struct PausedRange {
  double start = no_value;  ///< None: since before the recording.
  double end = no_value;    ///< None: until its end.
  std::string reason{};
};

/// What the profiler itself cost a process.
struct Overhead {
  struct Row {
    double time, locking, expired_marker_cleaning, counters, threads;
  };
  std::vector<Row> rows{};
  std::string statistics{};  ///< JSON text, or empty.
};

struct Process {
  std::string name{};  ///< May be empty; see `process_label`.
  std::string type{};  ///< Gecko's: "default", "tab", "gpu". May be empty.
  std::string pid{};
  double start_time = 0;  ///< Where its own clock had its zero.
  double shutdown_time = no_value;
  double profiling_start = no_value;
  double profiling_end = no_value;
  double earliest_content = no_value;  ///< Of the oldest data left in its ring buffer.
  std::vector<PausedRange> paused{};
  Overhead overhead{};
};

/// One document in one frame of a browser tab.
struct Page {
  std::uint64_t tab_id = 0;
  std::uint64_t inner_window_id = 0;
  std::uint64_t embedder_inner_window_id = 0;  ///< 0 for a top-level page.
  std::string url{};
  bool is_private = false;
};

struct Counter {
  std::string name{};
  std::string category{};
  std::string description{};
  ProcessIndex process{0};
  std::vector<double> time{};
  std::vector<double> count{};   ///< The change since the row before.
  std::vector<double> number{};  ///< Optional.
  std::string color{};           ///< May be empty.
  std::string display{};         ///< How the viewer draws it, as JSON text; or empty.
};

struct Category {
  std::string name{};
  std::string color{};
  std::vector<std::string> subcategories{"Other"};
};

struct MarkerSchema {
  std::string name{};
  std::string json{};  ///< The whole entry, as processed version 49 has it.
};

struct Meta {
  std::string product{};
  double interval = 1;    ///< Between samples.
  double start_time = 0;  ///< In milliseconds since 1970; 0 if unknown.
  /// The range to show; both or neither.
  double profiling_start = no_value;
  double profiling_end = no_value;
  /// False if the file has no times, and they were made up to keep the samples in order.
  bool has_times = true;
  /// False if something other than a clock took the samples, such as a count of cache misses or of
  /// bytes. Then a sample does not stand for `interval`, and the profile has no metric "time".
  bool samples_measure_time = true;
  /// True if every thread is sampled at each tick, busy or not, so a gap means lost samples.
  bool samples_idle_threads = false;
  /// False if markers are on another clock than samples, and so cannot cut them.
  bool markers_share_clock = true;
  std::string cpu_delta_unit{};  ///< "ns", "µs" or "variable CPU cycles"; else empty.
  /// Never empty. The first grey one is the default, and there is one.
  IndexedVector<CategoryIndex, Category> categories{{"Other", "grey"}};
  std::vector<MarkerSchema> marker_schemas{};
  std::vector<Extension> extensions{};
  /// pprof's patterns for the functions that are left out with their callees, and for exceptions.
  std::string dropped_functions{};
  std::string kept_functions{};
  std::vector<RawMember> extra{};  ///< Further members of the processed format's `meta`.
};

struct Profile {
  Meta meta{};
  /// What the samples store. `Weigher` knows those that follow from them, too.
  IndexedVector<MetricIndex, Metric> metrics{{"samples", "samples"}};
  std::string default_metric = "samples";
  IndexedVector<LabelSetIndex, LabelSet> label_sets{};
  IndexedVector<LibraryIndex, Library> libraries{};
  FunctionTable functions{};
  IndexedVector<StackTableIndex, StackTable> stack_tables{};
  IndexedVector<ProcessIndex, Process> processes{};
  IndexedVector<ThreadIndex, Thread> threads{};
  IndexedVector<SourceIndex, ScriptSource> sources{};
  IndexedVector<OriginalLocationIndex, OriginalLocation> original_locations{};
  std::vector<Page> pages{};
  std::vector<Counter> counters{};
  /// Gecko's `profileGatheringLog`, as JSON text; or empty.
  std::string gathering_log{};
  std::vector<RawMember> profiling_log{};  ///< By process id.

  /// From the reader. The code `truncated_code` makes the profile's status `salvaged`.
  std::vector<Warning> warnings{};
  /// Keeps alive the source text that payloads point into.
  std::vector<std::shared_ptr<const void>> storage{};
  /// Writes `--format original`. Set when that was asked for and the format allows it.
  std::shared_ptr<const Rewriter> rewriter{};

  [[nodiscard]] const StackTable& stacks_of(const Thread& thread) const {
    return stack_tables[thread.stack_table];
  }
};

inline constexpr const char* truncated_code = "truncated";

/// Its name, else its type, else "unknown".
[[nodiscard]] std::string_view process_label(const Process& process);
/// The function's name alone, or "debugName+0x1a2b" for an address without one.
[[nodiscard]] std::string frame_label(const Profile& profile, const FrameRow& frame);
/// Whether a frame is all that a recorder could say of code in no known module: "0x7f12", "???".
[[nodiscard]] bool is_bare_address(const Profile& profile, const FrameRow& frame);
/// That of its address, else that of its function, else none.
[[nodiscard]] LibraryIndex library_of(const Profile& profile, const FrameRow& frame);
/// The first grey category.
[[nodiscard]] CategoryIndex default_category(const Meta& meta);
/// The number of samples, where a row may stand for many.
[[nodiscard]] double sample_count(const Profile& profile);
/// The threads that use each stack table.
[[nodiscard]] IndexedVector<StackTableIndex, std::vector<ThreadIndex>> threads_by_stack_table(
    const Profile& profile);
/// The place of `metric`, which is added if it is new. One whose name is taken, by a metric of
/// another unit, gets its unit added to its name.
MetricIndex add_metric(Profile& profile, Metric metric);

}  // namespace symbolicate
