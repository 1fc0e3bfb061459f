#pragma once

#include <cstddef>

#include "symbolicate/analysis.h"

namespace symbolicate {

/// One quantity over repeated runs. A run that adds nothing counts as zero.
struct Moments {
  double sum = 0;
  double squares = 0;

  void add(double value) {
    sum += value;
    squares += value * value;
  }
};

struct Repeats {
  std::size_t count = 0;
  double resolution = 0;  ///< The time that one sample stands for.
};

/// A difference of means, or the sum of several independent ones, with Welch's interval.
class Difference {
 public:
  void add_before(Moments moments, Repeats repeats) { before_ += add_mean(moments, repeats); }
  void add_after(Moments moments, Repeats repeats) { after_ += add_mean(moments, repeats); }

  /// Of both sides together, which says nothing about how they differ.
  [[nodiscard]] double size() const;
  /// With an interval that misses the true difference with a probability of `risk`.
  [[nodiscard]] Change change(double risk) const;

 private:
  double add_mean(Moments moments, Repeats repeats);

  double before_ = 0;
  double after_ = 0;
  double variance_ = 0;
  double satterthwaite_sum_ = 0;
  bool has_repeats_ = true;
};

}  // namespace symbolicate
