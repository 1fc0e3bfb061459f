#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/recording.h"
#include "model/tracker/mappings.h"
#include "model/tracker/schedule.h"
#include "model/tracker/tasks.h"

namespace symbolicate {

/// A part of a module in a process, or one function that was compiled there.
struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t module_address = 0;  ///< Of `start`.
  ModuleIndex module{};
  Index compiled = no_index;  ///< The tracker's own number for a compiled function.

  [[nodiscard]] std::uint64_t in_module(std::uint64_t address) const {
    return address - start + module_address;
  }
};

/// What is known of a frame until the recording ends.
struct Site {
  event::Frame frame{};
  MappingIndex mapping{};
  ProcessIndex process{};  ///< Only where nothing was mapped. With neither, the frame is a label.

  /// In the process, and inside the call if the frame is a caller's.
  [[nodiscard]] std::uint64_t address() const {
    return frame.is_caller ? nudge(frame.address) : frame.address;
  }
  bool operator==(const Site&) const = default;
  [[nodiscard]] std::uint64_t hash() const {
    return hash_of(frame.address, frame.name.row(), mapping.row(), process.row());
  }
};

/// Follows a recording's processes, threads and mappings through its events, and builds its
/// profile. Finding a frame's module takes logarithmic time, and one seen lately is remembered.
class Tracker {
 public:
  explicit Tracker(Recording& recording) : recording_(recording) {}

  void add(const event::Fork& fork);
  void add(const event::Exec& exec) { tasks_.start_process(exec.pid, exec.name); }
  void add(const event::ThreadStart& start) { tasks_.start_thread(start.task); }
  void add(const event::ThreadName& name) { tasks_.name_thread(name.task, name.name); }
  void add(const event::ProcessName& name);
  void add(const event::Map& map);
  void add(const event::Unmap& unmap);
  void add(const event::JitCode& code);
  void add(const event::JitUnload& unload);
  /// Returns its row in the thread's samples.
  std::size_t add(const event::Sample& sample);
  void add(const event::SwitchOut& out) { schedule_.add(out.thread, {out.time, out.stack, true}); }
  void add(const event::SwitchIn& in) { schedule_.add(in.thread, {in.time}); }
  void add(const event::Marker& marker);

  /// The row of what has this id now, which is made if there is none. A reader may change it.
  ProcessIndex process(event::Id pid) { return tasks_.process(pid); }
  ThreadIndex thread(event::Task task) { return tasks_.thread(task); }
  [[nodiscard]] std::optional<event::Task> task_of(event::Id tid) const {
    return tasks_.task_of(tid);
  }

  /// A module joins the profile at `finish`, if a frame lies in it. Until then it may be changed.
  ModuleIndex add_module(Library library) { return modules_.add({std::move(library)}); }
  Library& module(ModuleIndex index) { return modules_[index].library; }
  /// What lies at an address now, if anything.
  [[nodiscard]] MappingIndex mapping_at(ProcessIndex process, std::uint64_t address,
                                        event::Mode mode = event::Mode::either) const {
    return mappings_.find(process, address, mode);
  }
  [[nodiscard]] const Mapping& mapping(MappingIndex index) const { return all_mappings_[index]; }
  /// A number that changes whenever the mappings that serve a process do.
  [[nodiscard]] std::uint64_t version(ProcessIndex process) const {
    return mappings_.version(process);
  }

  /// A frame in a process as it is now. A reader that uses it must make no frames of its own.
  FrameIndex frame(ProcessIndex process, const event::Frame& frame);
  /// A frame that is only a name.
  FrameIndex label(std::string_view name);
  /// `prefix`, with these frames on top of it. They are innermost first.
  StackIndex stack(ProcessIndex process, std::span<const event::Frame> frames,
                   StackIndex prefix = {});
  [[nodiscard]] const Site& site(FrameIndex frame) const { return sites_.sites()[frame]; }

  /// A frame at an address of a module, which thereby joins the profile. `name` may be empty.
  FrameRow frame_in(ModuleIndex module, std::uint64_t module_address, std::string_view name);
  /// The row that `finish` gives a site by default.
  FrameRow row_of(const Site& site);

  using RowOf = std::function<FrameRow(const Site&)>;
  /// Fills in the frames, by `reader_row_of` if it is given, and applies the context switches.
  /// `Recording::finish` comes next.
  void finish(const RowOf& reader_row_of = {});

 private:
  struct Module {
    Library library;
    LibraryIndex in_profile{};
    std::uint64_t compiled_size = 0;
  };
  struct CompiledFunction {
    std::string_view name;
    std::vector<event::JitLine> lines;
  };
  struct RecentFrame {
    event::Frame frame{};
    std::uint64_t version = 0;
    ProcessIndex process{};
    FrameIndex index{};
  };

  /// None for the kernel.
  ProcessIndex owner(event::Id pid) {
    return pid == event::every_process ? ProcessIndex() : tasks_.process(pid);
  }
  FrameRow compiled_frame(const Mapping& mapping, std::uint64_t address);

  Recording& recording_;
  Tasks tasks_{recording_};
  Mappings mappings_;
  Schedule schedule_;
  IndexedVector<ModuleIndex, Module> modules_;
  IndexedVector<MappingIndex, Mapping> all_mappings_;
  std::vector<CompiledFunction> compiled_;
  StringTable compiled_text_;
  LateFrames<Site> sites_{recording_};
  std::vector<RecentFrame> recent_;  ///< By hash.
};

}  // namespace symbolicate
