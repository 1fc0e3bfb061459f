#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_table.h"
#include "symbolicate/module.h"
#include "symbolicate/report.h"

// The one model that every reader makes and every writer takes. Times are milliseconds after
// `Meta::start_time`, on one clock for all processes. A reader checks every index that it stores,
// so nothing later needs to.
namespace symbolicate {

class Rewriter;

inline constexpr std::uint64_t no_address = ~std::uint64_t{0};
/// An absent time or measurement. Test with `std::isnan`.
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// What a library's frame addresses count from.
enum class AddressSpace : std::uint8_t {
  relative,     ///< The module's base, as in Breakpad files.
  file_offset,  ///< The start of its file, as `perf script` prints them.
  absolute,     ///< Zero in a process whose mappings were not recorded.
};

struct Library {
  ModuleId id{};
  AddressSpace address_space = AddressSpace::relative;
  /// For `absolute`: a function's name as the recorder printed it, and where it began.
  std::string anchor_name{};
  std::uint64_t anchor_address = 0;
};

enum class FrameKind : std::uint8_t { label, native, javascript };

/// One level of a stack. A native address with inlined calls has one row for each level.
struct FrameRow {
  Index name = no_index;     ///< A string. None for an address without a symbol.
  Index file = no_index;     ///< A string: the source file, or the script's URL.
  Index library = no_index;  ///< In `Profile::libraries`.
  /// A string: the module of a native frame that has no `library`, as in "F (in L)".
  Index module_name = no_index;
  /// In the library, ready to look up: a return address is already one byte back.
  std::uint64_t address = no_address;
  std::uint32_t line = 0;  ///< Where execution was; 0 if unknown.
  std::uint32_t column = 0;
  std::uint32_t function_line = 0;  ///< Where a script's function begins; 0 if unknown.
  std::uint32_t function_column = 0;
  Index symbol = no_index;    ///< In `Thread::symbols`.
  Index category = no_index;  ///< In `Meta::categories`. None: that of the caller.
  Index subcategory = no_index;
  Index implementation = no_index;  ///< A string: the JIT tier.
  std::uint64_t inner_window_id = 0;
  std::uint32_t inline_depth = 0;  ///< 0 for the function that the others are inlined into.
  FrameKind kind = FrameKind::label;
  bool relevant_for_js = false;

  [[nodiscard]] bool has_address() const { return library != no_index && address != no_address; }
  bool operator==(const FrameRow&) const = default;
};

/// The machine code of one function.
struct NativeSymbol {
  Index library = no_index;
  Index name = no_index;
  std::uint64_t address = 0;
  std::uint64_t size = 0;  ///< 0 if unknown.

  bool operator==(const NativeSymbol&) const = default;
};

struct StackRow {
  Index prefix = no_index;  ///< The caller's row, always an earlier one; none at a root.
  Index frame = no_index;

  bool operator==(const StackRow&) const = default;
};

enum class WeightType : std::uint8_t { samples, milliseconds, bytes };

/// Columns, in time order. One marked optional is either empty or as long as `stack`.
struct Samples {
  std::vector<Index> stack{};  ///< `no_index` for a sample without one.
  std::vector<double> time{};
  std::vector<double> weight{};       ///< Optional; else each weighs 1.
  std::vector<double> event_delay{};  ///< Optional.
  std::vector<double> cpu_delta{};    ///< Optional: CPU used since the sample before.
  WeightType weight_type = WeightType::samples;
  bool delay_is_responsiveness = false;  ///< `event_delay` holds the older measure.

  [[nodiscard]] std::size_t size() const { return stack.size(); }
  [[nodiscard]] double weight_at(std::size_t row) const { return weight.empty() ? 1 : weight[row]; }
};

enum class MarkerPhase : std::uint8_t { instant, interval, start, end };

struct Marker {
  double start = no_value;  ///< None in phase `end`.
  double end = no_value;    ///< None in phases `instant` and `start`.
  /// A JSON object in the processed format, less its `cause`; or empty. Fields that the marker
  /// schema calls unique strings are indices into the thread's strings. The text lies in
  /// `Thread::payloads` or `Profile::storage`.
  std::string_view data{};
  Index name = no_index;  ///< A string.
  Index category = 0;
  Index cause = no_index;  ///< In `Thread::causes`.
  MarkerPhase phase = MarkerPhase::instant;
};

/// The stack that a marker captured.
struct MarkerCause {
  Index stack = no_index;
  double time = no_value;
  std::string_view tid{};  ///< JSON text, kept like `Marker::data`; or empty.
};

/// A JavaScript or native allocation. The views are JSON text, kept like `Marker::data`, or empty.
struct Allocation {
  double time = 0;
  double bytes = 0;
  Index stack = no_index;
  std::string_view class_name{}, type_name{}, coarse_type{}, in_nursery{};  ///< JavaScript only.
  std::string_view memory_address{}, thread_id{};                           ///< Native only.
};

/// A member of a JSON object that is carried to the output without being understood.
struct RawMember {
  std::string key{};
  std::string json{};
};

/// Tables and strings are per thread, so threads can be read and resolved side by side.
struct Thread {
  std::string name{};
  std::string tid{};
  Index process = 0;  ///< In `Profile::processes`.
  bool is_main = false;
  double register_time = 0;
  double unregister_time = no_value;
  std::vector<RawMember> extra{};

  StringTable strings{};
  std::vector<FrameRow> frames{};
  std::vector<NativeSymbol> symbols{};
  std::vector<StackRow> stacks{};
  Samples samples{};
  std::vector<Marker> markers{};  ///< By `end` where there is one, else by `start`.
  std::vector<MarkerCause> causes{};
  std::vector<Allocation> js_allocations{};
  std::vector<Allocation> native_allocations{};
  TextArena payloads{};
};

struct PausedRange {
  double start = no_value;  ///< None: since before the recording.
  double end = no_value;    ///< None: until its end.
  std::string reason{};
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
  Index process = 0;
  std::vector<double> time{};
  std::vector<double> count{};   ///< The change since the row before.
  std::vector<double> number{};  ///< Optional.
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
  /// True if every thread is sampled at each tick, busy or not, so a gap means lost samples.
  bool samples_idle_threads = false;
  /// False if markers are on another clock than samples, and so cannot cut them.
  bool markers_share_clock = true;
  std::string cpu_delta_unit{};  ///< "ns", "µs" or "variable CPU cycles"; else empty.
  /// Never empty. The first grey one is the default, and there is one.
  std::vector<Category> categories{{"Other", "grey"}};
  std::vector<MarkerSchema> marker_schemas{};
  std::vector<RawMember> extra{};  ///< Further members of the processed format's `meta`.
};

struct Profile {
  Meta meta{};
  std::vector<Library> libraries{};
  std::vector<Process> processes{};
  std::vector<Thread> threads{};
  std::vector<Page> pages{};
  std::vector<Counter> counters{};
  /// Gecko's `profileGatheringLog`, as JSON text; or empty.
  std::string gathering_log{};

  /// From the reader. The code `truncated_code` makes the profile's status `salvaged`.
  std::vector<Warning> warnings{};
  /// Keeps alive the source text that payloads point into.
  std::vector<std::shared_ptr<const void>> storage{};
  /// Writes `--format original`. Set when that was asked for and the format allows it.
  std::shared_ptr<const Rewriter> rewriter{};
};

inline constexpr const char* truncated_code = "truncated";

/// Its name, else its type, else "unknown".
[[nodiscard]] std::string_view process_label(const Process& process);
/// The function's name alone, or "debugName+0x1a2b" for an address without one.
[[nodiscard]] std::string frame_label(const Profile& profile, const Thread& thread,
                                      const FrameRow& frame);
/// The index of the first grey category.
[[nodiscard]] Index default_category(const Meta& meta);
/// The number of samples, counted by weight where weights are counts.
[[nodiscard]] double sample_count(const Profile& profile);
/// For each stack row, the weight of the samples that end there.
[[nodiscard]] std::vector<double> self_weights(const Thread& thread);

/// Calls `visit(Index&)` for each reference to a stack row from outside the stack table.
template <typename AnyThread, typename Visit>
void for_each_stack_reference(AnyThread& thread, Visit visit) {
  const auto visit_if_set = [&](auto& stack) {
    if (stack != no_index) {
      visit(stack);
    }
  };
  for (auto& stack : thread.samples.stack) {
    visit_if_set(stack);
  }
  for (auto& cause : thread.causes) {
    visit_if_set(cause.stack);
  }
  for (auto* allocations : {&thread.js_allocations, &thread.native_allocations}) {
    for (auto& allocation : *allocations) {
      visit_if_set(allocation.stack);
    }
  }
}

}  // namespace symbolicate
