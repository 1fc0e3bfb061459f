#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes/stream.h"

namespace symbolicate {

/// Moves through a stream of binary records, and holds no more of it than the largest.
class Window {
 public:
  explicit Window(Stream& source) : source_(source) {}

  /// The next `count` bytes, or as many as are left. Valid until the next call that reads.
  std::string_view peek(std::uint64_t count) {
    if (count > buffer_.size() - start_) {
      fill(count);
    }
    return buffer_.view().substr(start_, count);
  }
  /// `peek`, and moves past them.
  std::string_view take(std::uint64_t count) {
    const std::string_view taken = peek(count);
    start_ += taken.size();
    return taken;
  }
  /// False if the stream ends first.
  bool skip(std::uint64_t count);
  [[nodiscard]] std::uint64_t position() const { return dropped_ + start_; }

 private:
  void fill(std::uint64_t count);

  Stream& source_;
  Buffer buffer_;
  std::size_t start_ = 0;
  std::uint64_t dropped_ = 0;  ///< How much came before the buffer.
};

}  // namespace symbolicate
