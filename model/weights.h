#pragma once

#include <string_view>
#include <vector>

#include "model/profile.h"

namespace symbolicate {

enum class Weighing {
  recorded,  ///< The profile's own weights: as a rule, a count of samples.
  time,      ///< Milliseconds of sampled time.
  cpu,       ///< Milliseconds of CPU time; of sampled time in a thread that has none.
};

[[nodiscard]] bool has_cpu_times(const Profile& profile);

/// Weighs the samples of one profile.
class Scales {
 public:
  /// Throws Error if time is asked of a profile of bytes.
  Scales(const Profile& profile, Weighing weighing);

  /// "samples", "ms" or "bytes".
  [[nodiscard]] std::string_view unit() const { return unit_; }
  /// For each stack row, the weight of the samples that end there.
  [[nodiscard]] std::vector<double> self_weights(const Thread& thread) const;

 private:
  Weighing weighing_;
  double interval_;
  double cpu_units_per_millisecond_ = 0;
  std::string_view unit_ = "samples";
};

}  // namespace symbolicate
