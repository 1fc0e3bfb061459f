#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/string_table.h"
#include "formats/profiles/etl/images.h"
#include "formats/profiles/etl/walks.h"
#include "model/profile.h"

// What a Windows trace tells, whether it came as an .etl file or as xperf's dump of one. Profiles
// and `symbolicate io` are both made from this. Text is an index into `Trace::strings`.
namespace symbolicate::etl {

/// How a trace comes to tell of a process or a thread.
enum class Sighting : std::uint8_t {
  start,    ///< It begins now.
  listing,  ///< It was there already: a rundown lists it, or it ends.
};

struct ProcessSeen {
  std::uint32_t pid = 0;
  std::optional<std::uint32_t> parent{};
  Index name = no_index;
  Index command_line = no_index;
  Sighting sighting = Sighting::start;
};

/// The pid that Windows gives when it does not know.
inline constexpr std::uint32_t unknown_pid = UINT32_MAX;

struct ThreadSeen {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint64_t entry = 0;  ///< The address that it starts at; 0 if unknown.
  bool starts_in_executable = false;
  Sighting sighting = Sighting::start;
};

struct ThreadEnd {
  std::uint32_t tid = 0;
};

struct ThreadNamed {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  Index name = no_index;
};

struct ImageSeen {
  enum class Change : std::uint8_t { load, listing, unload };
  Index image = no_index;  ///< In `Trace::images`.
  Change change = Change::load;
};

struct JitMethod {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint32_t pid = 0;
  Index name = no_index;
};

struct Sample {
  std::uint32_t pid = unknown_pid;
  std::uint32_t tid = 0;
  Index stack = no_index;  ///< In `Trace::walks`. Until stacks are joined, the sampled address.
  std::uint32_t count = 1;
  std::uint16_t cpu = 0;
};

/// The time between samples from now on, in 100 ns.
struct Interval {
  std::uint64_t length = 0;
};

struct ContextSwitch {
  std::uint32_t old_tid = 0;
  std::uint32_t new_tid = 0;
};

struct Logged {
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  Index marker = no_index;  ///< In `Trace::markers`.
};

/// Firefox tells that its startup is over, or that its shutdown begins.
struct Milestone {
  enum class Kind : std::uint8_t { window_restored, xpcom_shutdown };
  std::uint32_t tid = 0;
  Kind kind = Kind::window_restored;
};

struct FileTransfer {
  std::uint64_t bytes = 0;  ///< Requested.
  std::uint32_t tid = 0;
  Index name = no_index;
  bool is_write = false;
};

/// Any event of Microsoft-Windows-TCPIP.
struct NetworkUse {
  enum class Direction : std::uint8_t { none, send, receive };
  std::uint64_t bytes = 0;
  std::uint32_t tid = 0;
  Index connection = no_index;  ///< A string.
  Direction direction = Direction::none;
};

struct Event {
  std::uint64_t ticks = 0;
  std::variant<Sample, ProcessSeen, ThreadSeen, ThreadEnd, ThreadNamed, ImageSeen, JitMethod,
               Interval, ContextSwitch, Logged, Milestone, FileTransfer, NetworkUse>
      what{};
};

/// A TraceLogging event. Its times are ticks, and each counts only if its phase has it.
struct LoggedMarker {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  Index name = no_index;
  MarkerPhase phase = MarkerPhase::instant;
  std::string_view data{};  ///< A JSON object, in `Trace::marker_data`.
};

/// Which events a reader keeps, besides those of processes, threads and images.
enum class Purpose : std::uint8_t { profile, io };

struct Trace {
  std::vector<Event> events{};
  StringTable strings{};
  Images images{};
  Walks walks{};
  std::vector<LoggedMarker> markers{};
  TextArena marker_data{};
  std::vector<MarkerSchema> marker_schemas{};

  std::uint64_t start_ticks = 0;
  double ticks_per_millisecond = 1;
  double start_time = 0;  ///< In milliseconds since 1970; 0 if unknown.
  std::vector<Warning> warnings{};

  /// From the start of the trace.
  [[nodiscard]] double milliseconds(std::uint64_t ticks) const {
    return milliseconds_between(start_ticks, ticks);
  }
  [[nodiscard]] double milliseconds_between(std::uint64_t from, std::uint64_t to) const {
    return static_cast<double>(static_cast<std::int64_t>(to - from)) / ticks_per_millisecond;
  }
};

/// Puts things that have `ticks` in time order, keeping that of the file among equals.
template <typename Timed>
void sort_by_ticks(std::vector<Timed>& things) {
  if (!std::ranges::is_sorted(things, {}, &Timed::ticks)) {
    std::ranges::stable_sort(things, {}, &Timed::ticks);
  }
}

}  // namespace symbolicate::etl
