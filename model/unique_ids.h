#pragma once

#include <string>
#include <unordered_map>

namespace symbolicate {

/// Hands out process or thread ids, with a suffix for one that is taken: the viewer groups tracks
/// by pid, and tells threads apart by tid.
class UniqueIds {
 public:
  explicit UniqueIds(unsigned first_suffix = 1) : first_suffix_(first_suffix) {}

  std::string take(const std::string& wanted) {
    unsigned& uses = uses_[wanted];
    return ++uses == 1 || wanted.empty()
               ? wanted
               : take(wanted + "." + std::to_string(first_suffix_ + uses - 2));
  }

 private:
  unsigned first_suffix_;
  std::unordered_map<std::string, unsigned> uses_;
};

}  // namespace symbolicate
