#pragma once

#include <string_view>
#include <vector>

#include "base/string_table.h"

namespace symbolicate {

/// What the latest recorded stacks came to, by their bytes. Most repeat an earlier one, and finding
/// that takes one search, where building it takes one for each frame.
template <typename Stack>
class RecentStacks {
 public:
  /// What `make()` gives, or gave for these very bytes.
  template <typename Make>
  Stack find_or_make(std::string_view bytes, const Make& make) {
    if (constexpr std::size_t most_bytes = std::size_t{4} << 20; size_ > most_bytes) {
      *this = {};
    }
    const Index row = keys_.intern(bytes);
    if (row == stacks_.size()) {
      stacks_.push_back(make());
      size_ += bytes.size();
    }
    return stacks_[row];
  }

 private:
  StringTable keys_;
  std::vector<Stack> stacks_;
  std::size_t size_ = 0;
};

}  // namespace symbolicate
