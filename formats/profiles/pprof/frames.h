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

  /// `locations` are leaf first.
  [[nodiscard]] StackIndex stack(std::span<const Index> locations);
  /// Of each location; none for one in no file.
  [[nodiscard]] const std::vector<Address>& addresses() const { return addresses_; }

 private:
  void add_frames(const Location& location, Address address, LibraryIndex library);
  FrameRow named_frame(const Line& line, LibraryIndex library);

  const Message& message_;
  Recording& recording_;
  std::vector<Address> addresses_;
  /// The frames of all locations, outermost first, and where each location's begin.
  std::vector<FrameIndex> frames_;
  std::vector<std::size_t> starts_;
  std::vector<NameIndex> names_;  ///< By function, once it has been demangled.

  /// Most calls of a function come from where its last one came from.
  struct LastCall {
    StackIndex caller;
    StackIndex stack;
  };
  std::vector<LastCall> last_calls_;  ///< By location.
};

}  // namespace symbolicate::pprof
