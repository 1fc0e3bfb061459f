#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "model/samples.h"

// What happens in a recording, whichever system made it. A reader turns its bytes into these, and
// gives them to a `Tracker` in time order. Times are the profile's milliseconds.
namespace symbolicate {
using ModuleIndex = TypedIndex<struct ModuleTag>;  ///< From `Tracker::add_module`.
}

namespace symbolicate::event {

/// A process's or a thread's number on the recorded system, which uses it again once it is free.
using Id = std::int64_t;
/// The process of the kernel's mappings, which serve all processes.
inline constexpr Id every_process = -1;

struct Task {
  Id pid = 0;
  Id tid = 0;
};

/// A new process, with its parent's name.
struct Fork {
  Id pid = 0;
  Id parent = 0;
  bool copies_mappings = true;
};

/// A new program under this pid, with nothing mapped: an exec, or the start of a Windows process.
struct Exec {
  Id pid = 0;
  std::string_view name{};
};

/// A new thread, even if an earlier one had its tid.
struct ThreadStart {
  Task task{};
};

/// Names a thread. On Linux the main thread's name is also its process's.
struct ThreadName {
  Task task{};
  std::string_view name{};
};

struct ProcessName {
  Id pid = 0;
  std::string_view name{};
};

/// A part of a module takes the place of whatever was at these addresses.
struct Map {
  Id pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  ModuleIndex module{};
  std::uint64_t module_address = 0;  ///< Of `start`, in the module's own address space.
  /// It was there before the recording began, so it also serves earlier frames that found nothing.
  bool since_start = false;
};

struct Unmap {
  Id pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

/// The source of a compiled function's code, from `offset` up to the next entry.
struct JitLine {
  std::uint64_t offset = 0;
  std::string_view file{};
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// A function that was compiled at run time. It hides what is mapped beneath it, and lasts until
/// other code or a file takes its place.
struct JitCode {
  Id pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  ModuleIndex module{};  ///< Of kind `jit`. Its functions are laid end to end, as they come.
  std::string_view name{};
  std::span<const JitLine> lines{};  ///< By rising offset.
};

/// Compiled code was freed, or has moved away.
struct JitUnload {
  Id pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

/// Whose mappings an address is looked up in.
enum class Mode : std::uint8_t { either, user, kernel };

/// One level of a recorded stack.
struct Frame {
  std::uint64_t address = 0;  ///< In the process.
  NameIndex name{};           ///< What the recorder printed, in the profile's names.
  bool is_caller = false;     ///< The address is a return address.
  Mode mode = Mode::either;

  bool operator==(const Frame&) const = default;
};

// The events below change nothing that others depend on, so they may come in any order.

struct Sample {
  ThreadIndex thread{};
  StackIndex stack{};
  double time = 0;
  double count = 1;       ///< 0 for a sample of another event than the one that is counted.
  double cpu = no_value;  ///< Used since the thread's last sample, in `Meta::cpu_delta_unit`.
  MetricIndex metric{};   ///< What else it measures, if anything,
  double value = 0;       ///< and how much.
};

/// A thread leaves its processor. It waits until a `SwitchIn`, or else its next counted sample.
struct SwitchOut {
  ThreadIndex thread{};
  double time = 0;
  StackIndex stack{};  ///< Where it waits. If that was not recorded: none.
};

struct SwitchIn {
  ThreadIndex thread{};
  double time = 0;
};

/// A named stretch of a thread's time, or an instant if it has no length.
struct Marker {
  ThreadIndex thread{};
  double start = 0;
  double end = 0;
  std::string_view name{};
  std::string_view data{};  ///< As `symbolicate::Marker::data`, but it is copied.
};

}  // namespace symbolicate::event
