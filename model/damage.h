#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/report.h"

namespace symbolicate {

/// Warns of the first few lines that a reader had to skip, and counts the rest.
class DamagedLines {
 public:
  explicit DamagedLines(std::vector<Warning>& warnings) : warnings_(warnings) {}

  void add(std::uint64_t line, std::string_view problem) {
    if (++count_ <= listed) {
      warn("line " + std::to_string(line) + " was skipped: " + std::string(problem));
    }
  }
  void finish() {
    if (count_ > listed) {
      warn(std::to_string(count_) + " lines were skipped in all");
    }
  }

 private:
  static constexpr std::uint64_t listed = 5;

  void warn(std::string message) { warnings_.push_back({"damaged-line", std::move(message)}); }

  std::vector<Warning>& warnings_;
  std::uint64_t count_ = 0;
};

}  // namespace symbolicate
