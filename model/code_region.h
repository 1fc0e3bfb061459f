#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.h"

namespace symbolicate {

/// All that is known of some part of a module's code, in a form that answers a lookup at once.
struct CodeRegion {
  struct Extent {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };
  /// A place in the source. The file is a string, or `no_index`.
  struct Place {
    Index file = no_index;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
  };
  /// A function, or a call that was inlined at `call` into the earlier scope `parent`.
  struct Scope {
    Index name = no_index;  ///< A string, perhaps mangled.
    Index parent = no_index;
    Place call{};
  };
  /// It reaches to the next one. Where there is no code, its scope is `no_index`.
  struct Span {
    std::uint64_t begin = 0;
    Index scope = no_index;
    Index function = no_index;  ///< In `function_starts`.
  };
  /// It reaches to the next one.
  struct Line {
    std::uint64_t begin = 0;
    Place place{};
  };

  std::vector<Extent> extents;  ///< The addresses that it speaks for. No other region has them.
  std::vector<Scope> scopes;
  std::vector<Span> spans;  ///< Rising, like the lines.
  std::vector<Line> lines;
  std::vector<std::uint64_t> function_starts;
  std::string text;  ///< The strings, end to end.
  std::vector<std::uint64_t> string_ends;

  /// Throws `std::out_of_range` for a row or an end that is not there.
  [[nodiscard]] std::string_view string(Index row) const {
    const std::uint64_t end = string_ends.at(row);
    return std::string_view(text).substr(0, end).substr(row == 0 ? 0 : string_ends[row - 1]);
  }
  void fields(auto& each) {
    each(extents, scopes, spans, lines, function_starts, text, string_ends);
  }
};

}  // namespace symbolicate
