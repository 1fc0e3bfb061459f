#pragma once

#include <cstdint>
#include <vector>

#include "base/interner.h"

namespace symbolicate::etl {

/// Stacks of bare addresses, as a tree. Which module an address lies in depends on the process and
/// the time of the sample, and a stack may be told long after that.
class Walks {
 public:
  struct Step {
    std::uint64_t address = 0;
    Index name = no_index;  ///< What xperf printed, in `Trace::strings`.
    Index caller = no_index;

    bool operator==(const Step&) const = default;
  };

  Index add(const Step& step) {
    return intern_row(steps_, finder_, step, hash_of(step.address, step.name, step.caller));
  }
  /// The frames of `inner` on top of those of `outer`. Either may be `no_index`.
  Index join(Index inner, Index outer) {
    if (outer == no_index) {
      return inner;
    }
    for (; inner != no_index; inner = steps_[inner].caller) {
      path_.push_back(inner);
    }
    for (; !path_.empty(); path_.pop_back()) {
      outer = add({steps_[path_.back()].address, steps_[path_.back()].name, outer});
    }
    return outer;
  }

  [[nodiscard]] const Step& operator[](Index walk) const { return steps_[walk]; }
  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  /// Whether the innermost frame of `walk` is the kernel's.
  [[nodiscard]] bool in_kernel(Index walk) const { return steps_[walk].address >= kernel_start; }

  std::uint64_t kernel_start = std::uint64_t{1} << 63;

 private:
  std::vector<Step> steps_;
  RowFinder finder_;
  std::vector<Index> path_;
};

}  // namespace symbolicate::etl
