#pragma once

#include <span>
#include <vector>

#include "formats/profiles/pprof/message.h"
#include "model/recording.h"

namespace symbolicate::pprof {

/// Whether it has a function, and not just the "module+0x1a2b" that we write for want of one.
[[nodiscard]] bool is_named(const Message& message, const Location& location);

/// Makes frames of a message's locations, and stacks of its samples.
class StackMaker {
 public:
  StackMaker(const Message& message, Recording& recording);

  /// Of each sample.
  [[nodiscard]] std::vector<StackIndex> stacks();
  /// Of each location; none for one in no file.
  [[nodiscard]] const std::vector<Address>& addresses() const { return addresses_; }

 private:
  /// `locations` are leaf first, and lie in the message.
  StackIndex stack(std::span<const Index> locations);
  /// Finds most of the stacks that earlier samples had.
  void find_known(std::size_t first_sample, std::span<StackIndex> found) const;
  void add_frames(const Location& location, Address address, LibraryIndex library);
  FrameRow named_frame(const Line& line, LibraryIndex library);

  const Message& message_;
  Recording& recording_;
  std::vector<Address> addresses_;
  /// The frames of all locations, outermost first, and where each location's begin.
  std::vector<FrameIndex> frames_;
  std::vector<std::size_t> starts_;
  std::vector<NameIndex> names_;  ///< By function, once it has been demangled.

  /// Each stack so far, with those of its callers. Searched from the leaf, they take one search for
  /// each new frame, and not one for every frame.
  struct Known {
    const Index* locations;
    Index depth;
    StackIndex stack;

    [[nodiscard]] bool is(std::span<const Index> others) const;
  };
  std::vector<Known> known_;
  RowFinder finder_;
  std::vector<std::uint64_t> hashes_;  ///< Of the current stack's outer parts, by their depth.
};

}  // namespace symbolicate::pprof
