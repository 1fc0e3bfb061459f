#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/json/cursor.h"

namespace symbolicate::json {

/// The offsets of the two brackets of an array or object.
struct Extent {
  std::size_t open;
  std::size_t close;
};

/// Pairs the brackets of a JSON text, 64 bytes a step, without looking at what is between them.
class BracketScanner {
 public:
  /// A smaller container is quick enough to parse through.
  static constexpr std::size_t least_extent = 4096;

  /// Goes on through `text`, which is what it was last given, and more. Throws Error for nesting
  /// past `max_depth` and for a bracket that closes nothing.
  void scan(std::string_view text);
  /// The same, for the last time.
  void finish(std::string_view text);

  /// The outermost containers and the large ones, in the order in which they closed.
  std::vector<Extent> extents;
  /// Where the containers begin that have not closed, outermost first.
  [[nodiscard]] std::span<const std::size_t> open() const { return {open_.data(), depth_}; }

 private:
  void scan_block(const char* block);
  std::uint64_t escaped_bytes(std::uint64_t backslashes);

  std::size_t position_ = 0;
  std::size_t depth_ = 0;
  std::array<std::size_t, max_depth + 65> open_{};
  std::uint64_t in_string_ = 0;  ///< All ones, if the last block ended inside a string.
  bool escape_pending_ = false;
};

}  // namespace symbolicate::json
