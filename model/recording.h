#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/builder.h"
#include "model/damage.h"

namespace symbolicate {

/// A frame as a sampler printed it, before it is known which module it lies in.
struct Site {
  std::uint64_t what = 0;  ///< The reader's own: an address, or the number of a text.
  Index where = no_index;  ///< Likewise: a process, a mapping or an image.
  Index name = no_index;   ///< Likewise.
  std::uint16_t inline_depth = 0;
  bool is_caller = false;  ///< Its address is a return address.

  bool operator==(const Site&) const = default;
};

/// Gathers the samples of a sampler's report. Stacks are made of sites and shared by all threads
/// until `finish`, since reports list their modules last, or leave them to be worked out.
class Recording {
 public:
  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  Profile profile;
  LibraryList libraries{profile.libraries};

  Index add_process(std::string_view name, std::string_view pid);
  Index add_thread(Index process, std::string_view name, std::string_view tid);
  Index site(const Site& site);
  /// `site`, for a reader that knows that it is new.
  Index new_site(const Site& site);
  Index stack(Index prefix, Index site) { return shared_.stack(prefix, site); }
  /// `stack`, for a report that is a tree already: looking for its equal would be most of the work.
  Index new_stack(Index prefix, Index site);
  [[nodiscard]] StackRow stack_row(Index stack) const { return shared_.thread.stacks[stack]; }
  void sample(Index thread, Index stack, double time, double weight = 1);

  /// Adds a string for the frames that `finish` asks for; none for an empty one.
  Index string(std::string_view text);
  /// A native frame in no known module: its printed name, else its address.
  FrameRow unplaced_frame(std::string_view name, std::string_view module, std::uint64_t address);
  Index kernel_category();

  /// Notes a line that had to be skipped.
  void damaged(std::uint64_t line, std::string_view problem) { damaged_.add(line, problem); }
  void warn(std::string code, std::string message);
  /// A warning that is no reason to distrust the profile.
  void note(std::string code, std::string message);

  /// The profile, less threads and processes with nothing in them. Without `Meta::has_times` the
  /// samples are laid end to end; an `interval` of 0 becomes the median time between them.
  [[nodiscard]] Profile finish(const std::function<FrameRow(const Site&)>& frame_of) &&;

 private:
  void drop_empty_threads();

  ThreadBuilder shared_;
  std::vector<Site> sites_;
  RowFinder site_finder_;
  Index kernel_category_ = no_index;
  DamagedLines damaged_{profile.warnings};
};

/// Whether a 64-bit address belongs to the kernel.
[[nodiscard]] constexpr bool is_kernel_address(std::uint64_t address) { return address >> 63 != 0; }

}  // namespace symbolicate
