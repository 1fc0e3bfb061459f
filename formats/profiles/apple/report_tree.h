#pragma once

#include <array>
#include <vector>

#include "formats/profiles/apple/frames.h"

namespace symbolicate::apple {

/// A frame's line, as the rewriter needs to know it.
struct FrameUse {
  std::uint64_t line = 0;  ///< 0 for a frame that has no line of its own.
  Index text = no_index;
  ProcessIndex process{};
  std::uint64_t self = 0;  ///< The samples that end in it.
  bool is_caller = false;
  bool is_inlined = false;
};

/// Turns the lines of one thread's tree, whose counts include their callees, into samples.
class ReportTree {
 public:
  /// `uses`, if given, gets each frame's line.
  ReportTree(Recording& recording, Frames& frames, std::vector<FrameUse>* uses)
      : recording_(recording), frames_(frames), uses_(uses) {}

  /// `total` is the thread's number of samples, if its line gives that.
  void open(ThreadIndex thread, std::optional<std::uint64_t> total, bool all_callers = false);
  [[nodiscard]] bool is_open() const { return !path_.empty(); }
  /// The depth that a callee of the last line would have; a root's is 0.
  [[nodiscard]] std::size_t depth() const { return path_.size() - 1; }
  /// Adds a line at no more than `depth()`. False if it has more samples than its caller has left.
  bool add(std::size_t depth, const CountedLine& line, Index text, std::uint64_t line_number);
  /// Says that lines may be missing here, so that what the open frames have left over is not
  /// taken for their own time.
  void doubt() { doubted_ = path_.size(); }
  /// Whether a frame that has callees, or the thread, has samples left over.
  [[nodiscard]] bool is_incomplete() const;
  void close();

 private:
  struct Steps {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };
  struct Node {
    Index text = no_index;  ///< None for the thread, and for a line that only notes a state.
    StackIndex prefix{};    ///< The stack that it, or what it is inlined into, is called from.
    std::array<StackIndex, 2> stacks{};  ///< As a leaf and as a caller, once made.
    std::uint16_t inline_depth = 0;
    bool is_kernel = false;
    std::uint64_t left = 0;  ///< Its count, less those of its callees so far.
    Steps steps{};           ///< Those after its last callee.
    std::size_t first_gap = 0;
    std::size_t use = 0;
  };

  [[nodiscard]] bool is_inlined_into_top(Index text) const;
  StackIndex top_stack(bool is_caller);
  void pop();
  void add_samples(Node& node, StackIndex stack);

  Recording& recording_;
  Frames& frames_;
  std::vector<FrameUse>* uses_;
  ThreadIndex thread_;
  ProcessIndex process_;
  bool has_total_ = false;
  bool all_callers_ = false;
  std::vector<Node> path_;
  std::size_t doubted_ = 0;  ///< How many nodes, from the thread down.
  std::vector<Steps> gaps_;  ///< The steps of open nodes that no callee has taken.
  /// Past this many, a run of steps becomes one weighted sample, so a count cannot exhaust memory.
  /// Each line adds to it, up to a limit.
  std::uint64_t single_steps_left_ = std::uint64_t{1} << 18;
  std::uint64_t lines_ = 0;
};

}  // namespace symbolicate::apple
