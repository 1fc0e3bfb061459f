#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/sink.h"

namespace symbolicate {

/// Changes to texts that stay where they are in memory, each named by a view of what it replaces.
class Patches {
 public:
  void replace(std::string_view part, std::string text) {
    patches_.push_back({part, std::move(text)});
  }
  void insert(const char* before, std::string text) { replace({before, before}, std::move(text)); }

  /// Writes `text` with the changes that lie in it. Of two that overlap, the earlier one holds.
  void apply(std::string_view text, Sink& out);

 private:
  struct Patch {
    std::string_view part;
    std::string text;
  };
  std::vector<Patch> patches_;
};

}  // namespace symbolicate
