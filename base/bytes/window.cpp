#include "base/bytes/window.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace symbolicate {
namespace {

/// Small enough to stay in the processor's cache between being read and being used.
constexpr std::size_t window_step = std::size_t{256} << 10;

}  // namespace

bool Window::skip(std::uint64_t count) {
  while (count > 0) {
    const std::size_t taken = take(std::min<std::uint64_t>(count, window_step)).size();
    if (taken == 0) {
      return false;
    }
    count -= taken;
  }
  return true;
}

void Window::fill(std::uint64_t count) {
  const std::size_t kept = buffer_.size() - start_;
  if (kept > 0) {
    std::memmove(buffer_.data(), buffer_.data() + start_, kept);
  }
  buffer_.resize(kept);
  dropped_ += std::exchange(start_, 0);
  // `count` comes from the file, so memory is taken only as bytes arrive.
  while (buffer_.size() < count) {
    const std::size_t more = source_.read(buffer_.room(window_step).first(window_step));
    if (more == 0) {
      return;
    }
    buffer_.resize(buffer_.size() + more);
  }
}

}  // namespace symbolicate
