#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "model/profile.h"

namespace symbolicate {

/// The `innerWindowID` in a marker's payload, or 0.
[[nodiscard]] std::uint64_t window_of(std::string_view payload);

/// Adapts marker payloads to another thread's strings and another clock.
class PayloadMover {
 public:
  PayloadMover(const Meta& meta, double time_shift);

  /// The payload with its strings added to `to`. Valid until the next call.
  [[nodiscard]] std::string_view move(std::string_view payload, const MarkerStrings& from,
                                      MarkerStrings& to);

 private:
  using Keys = std::set<std::string, std::less<>>;

  /// By marker type, the fields that hold indices of strings.
  std::map<std::string, Keys, std::less<>> string_fields_;
  double time_shift_;
  std::string text_;
};

}  // namespace symbolicate
