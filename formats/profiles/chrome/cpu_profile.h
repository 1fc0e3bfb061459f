#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json/cursor.h"
#include "model/profile.h"

namespace symbolicate::chrome {

/// What V8's sampler recorded of one thread: a .cpuprofile, or the chunks of a trace put together.
/// Times are in microseconds.
struct CpuProfile {
  /// A row of the call tree. The strings are JSON text, in their quotes; or empty.
  struct Node {
    Index id = no_index;
    Index parent = no_index;  ///< An id.
    std::string_view name{};
    std::string_view url{};
    std::uint32_t line = 0;  ///< Where the function begins, from 1; 0 if unknown.
    std::uint32_t column = 0;
    double hits = 0;
  };

  /// Takes a .cpuprofile, or the `data` of a trace event that has a part of one.
  void read(json::Cursor& cursor);

  std::vector<Node> nodes;
  std::vector<std::pair<Index, Index>> children;  ///< The ids of a parent and its child.
  std::vector<Index> samples;                     ///< Ids of nodes.
  std::vector<double> time_deltas;  ///< Before each sample. Now and then one is negative.
  std::vector<Index> lines;         ///< Of each sample, from 1; or none at all.
  double start = no_value;
  double end = no_value;

 private:
  Index read_node(json::Cursor& cursor, std::uint32_t first_line);
  void read_timestamps(json::Cursor& cursor);
};

}  // namespace symbolicate::chrome
