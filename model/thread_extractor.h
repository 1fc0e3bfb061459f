#pragma once

#include <cstdint>
#include <vector>

#include "model/builder.h"

namespace symbolicate {

/// Gives threads tables of their own, out of stacks, frames and strings that all of them share.
class ThreadExtractor {
 public:
  /// `shared` must outlive this. Only its tables are used.
  explicit ThreadExtractor(const Thread& shared);

  /// Copies what `thread` refers to into its own tables, which are empty but for strings, and
  /// renumbers its references to stacks. Throws Error if the copies grow out of all proportion.
  void extract(Thread& thread);

 private:
  /// Where the rows of one shared table went in the thread at hand.
  struct Copies {
    explicit Copies(std::size_t size) : of(size, no_index) {}
    template <typename Copy>
    Index get(Index row, const Copy& copy);
    void clear();

    std::vector<Index> of;
    std::vector<Index> made;
  };

  Index copy_stack(Index stack, Thread& thread);
  void copy_frames(Thread& thread);
  Index copy_string(Index string, Thread& thread);

  const Thread& shared_;
  Copies stacks_, frames_, symbols_, strings_;
  std::vector<Index> path_;
  std::uint64_t rows_left_;
};

}  // namespace symbolicate
