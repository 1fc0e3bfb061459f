#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/damage.h"
#include "model/library_list.h"
#include "model/profile.h"

namespace symbolicate {

/// Builds the profile of a sampler, whose threads all share one stack table.
class Recording {
 public:
  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  Profile profile;
  LibraryList libraries{profile.libraries};

  ProcessIndex add_process(std::string_view name, std::string_view pid);
  ThreadIndex add_thread(ProcessIndex process, std::string_view name, std::string_view tid);

  FrameIndex frame(const FrameRow& row) { return stacks_.frame(row); }
  /// A place for a frame that is not known yet, since a report lists its modules last. It must be
  /// filled before `finish`, and a reader that uses it must not use `frame`.
  FrameIndex reserve_frame() { return stacks_.table.frames.add({}); }
  void fill_frame(FrameIndex reserved, const FrameRow& row) {
    stacks_.table.frames[reserved] = row;
  }

  StackIndex stack(StackIndex prefix, FrameIndex frame) { return stacks_.stack(prefix, frame); }
  /// `stack`, for a report that is a tree already: looking for its equal would be most of the work.
  StackIndex new_stack(StackIndex prefix, FrameIndex frame) {
    return stacks_.table.stacks.add({prefix, frame});
  }
  [[nodiscard]] const StackTable& stack_table() const { return stacks_.table; }
  /// Adds a row that stands for `count` samples, and returns its number in the thread's `Samples`.
  std::size_t sample(ThreadIndex thread, StackIndex stack, double time, double count = 1);

  /// `name`, if any, is what the recorder printed. It stays unless symbols are found.
  FrameRow native_frame(std::string_view name, Address address);
  /// A native frame in no known module: its printed name, else its absolute address.
  FrameRow unplaced_frame(std::string_view name, std::string_view module, std::uint64_t address);
  /// For a frame's `file`; none for an empty one.
  NameIndex file(std::string_view path) { return profile.functions.names.intern_if_any(path); }
  CategoryIndex kernel_category();

  /// Notes a line that had to be skipped.
  void damaged(std::uint64_t line, std::string_view problem) { damaged_.add(line, problem); }
  void warn(std::string code, std::string message);
  /// A warning that is no reason to distrust the profile.
  void note(std::string code, std::string message);

  /// The profile, less threads and processes with nothing in them. Without `Meta::has_times` the
  /// samples are laid end to end; an `interval` of 0 becomes the median time between them.
  [[nodiscard]] Profile finish() &&;

 private:
  void drop_empty_threads();

  StackTableBuilder stacks_;
  CategoryIndex kernel_category_;
  DamagedLines damaged_{profile.warnings};
};

/// The frames of a recording that can only be worked out at its end. A `Site` is what the reader
/// knows of one until then, and has `==` and `hash()`.
template <typename Site>
class LateFrames {
 public:
  explicit LateFrames(Recording& recording) : recording_(recording) {}

  FrameIndex at(const Site& site) {
    const std::size_t known = sites_.size();
    const FrameIndex frame = sites_.intern(finder_, site, site.hash());
    return sites_.size() == known ? frame : recording_.reserve_frame();
  }
  /// `at`, for a reader that knows that the site is new.
  FrameIndex at_new(const Site& site) {
    sites_.add(site);
    return recording_.reserve_frame();
  }

  [[nodiscard]] const IndexedVector<FrameIndex, Site>& sites() const { return sites_; }

  template <typename FrameOf>
  void fill(FrameOf frame_of) {
    for (const FrameIndex frame : sites_.indices()) {
      recording_.fill_frame(frame, frame_of(sites_[frame]));
    }
  }

 private:
  Recording& recording_;
  IndexedVector<FrameIndex, Site> sites_;
  RowFinder finder_;
};

}  // namespace symbolicate
