#pragma once

#include <string>
#include <unordered_map>

namespace symbolicate {

/// Hands out process or thread ids, with a suffix for one that is taken: the viewer groups tracks
/// by pid, and tells threads apart by tid.
class UniqueIds {
 public:
  std::string take(const std::string& wanted) {
    unsigned& uses = uses_[wanted];
    return ++uses == 1 || wanted.empty() ? wanted : take(wanted + "." + std::to_string(uses));
  }

 private:
  std::unordered_map<std::string, unsigned> uses_;
};

}  // namespace symbolicate
