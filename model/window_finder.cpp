#include "model/window_finder.h"

#include <utility>

namespace symbolicate {

void WindowFinder::add(const StackTable& table, StackIndex stack) {
  seen_in_.resize(std::max(seen_in_.size(), table.stacks.size()));
  for (; stack && std::exchange(seen_in_[stack], turn_) != turn_;
       stack = table.stacks[stack].prefix) {
    if (const std::uint64_t window = table.frame_of(stack).inner_window_id;
        window != 0 && window != last_window_) {
      windows_.insert(last_window_ = window);
    }
  }
}

std::set<std::uint64_t> WindowFinder::take() {
  ++turn_;
  last_window_ = 0;
  return std::exchange(windows_, {});
}

}  // namespace symbolicate
