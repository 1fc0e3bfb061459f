#pragma once

#include <cstdint>
#include <string_view>

#include "model/profile.h"

namespace symbolicate {

/// A return address points after its call: at another line, or even at the next function.
[[nodiscard]] constexpr std::uint64_t nudge(std::uint64_t return_address) {
  return return_address == 0 ? 0 : return_address - 1;
}

/// Fills a thread's tables, adding each distinct frame and stack once.
class ThreadBuilder {
 public:
  Thread thread;

  Index frame(const FrameRow& row);
  /// A frame that is only a name.
  Index label(std::string_view name);
  /// A frame at an address that is ready to look up. `name`, if given, is what the recorder
  /// printed; it stays unless symbols are found.
  Index native(Index library, std::uint64_t address, std::string_view name = {});
  Index stack(Index prefix, Index frame);
  void sample(Index stack, double time, double weight = 1);

  /// The thread, with its samples and markers in time order.
  [[nodiscard]] Thread finish() &&;

 private:
  RowFinder frames_;
  RowFinder stacks_;
};

/// Puts a thread's samples and markers in the order that `Thread` promises. Stable.
void sort_by_time(Thread& thread);

/// Adds libraries to a profile, each build once, with its ids in their normal form.
class LibraryList {
 public:
  explicit LibraryList(std::vector<Library>& libraries) : libraries_(libraries) {}
  Index add(Library library);

 private:
  std::vector<Library>& libraries_;
  RowFinder finder_;
};

}  // namespace symbolicate
