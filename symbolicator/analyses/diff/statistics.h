#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "symbolicate/analysis.h"

// Tests on timings. Their spread grows with their mean, so it is measured on a log scale.
namespace symbolicate {

[[nodiscard]] constexpr double square(double value) { return value * value; }

enum class Side { before, after };

/// One quantity's value in each run of a page: first those before, then those after.
using Series = std::vector<double>;

/// What the runs of one side say of a quantity.
struct Level {
  double mean = 0;
  /// The mean, as it is lowest and highest with or without outliers and the machine's speed.
  double least = 0;
  double most = 0;
  double offset = 0;  ///< Added before a logarithm is taken, so that zero has one.
  double error = 0;   ///< The standard error of `mean`.
  double freedom = std::numeric_limits<double>::infinity();  ///< Its degrees; 0 for one run.

  /// Errors add up in full, since the pages of one run share its luck.
  Level& operator+=(const Level& other);
};

/// A quantity on both sides.
struct Shift {
  Level before{};
  Level after{};
  /// The same with the machine's speed taken out, which shows smaller changes.
  Level steady_before{};
  Level steady_after{};

  Shift& operator+=(const Shift& other);
  [[nodiscard]] double rise() const { return after.mean - before.mean; }
  /// Of both sides together, which says nothing about how they differ.
  [[nodiscard]] double size() const;
  /// With an interval that misses the true difference with a probability of at most `risk`.
  [[nodiscard]] Change change(double risk) const;
  /// The same as `change(risk).significant()`, and quick where it is not.
  [[nodiscard]] bool is_significant(double risk) const;
  [[nodiscard]] bool rose(double risk) const { return rise() > 0 && is_significant(risk); }
};

/// Measures quantities on a log scale, with each run divided by its slowness.
class LogScale {
 public:
  struct Logs {
    double mean = 0;
    double variance = 0;
    double steady_mean = 0;  ///< Of the values themselves, once divided.
  };

  LogScale(std::size_t runs_before, double resolution, Series slowness);

  /// Finds the usual spread of quantities of each size. A few runs say little of one's own.
  void learn_spreads(std::span<const Series> self, std::span<const Series> total);
  [[nodiscard]] Logs logs_of(const Series& values, Side side) const;
  [[nodiscard]] Level level_of(const Series& values, Side side) const;

 private:
  [[nodiscard]] std::pair<std::size_t, std::size_t> runs_of(Side side) const;
  [[nodiscard]] int size_class(const Logs& logs) const;

  std::size_t runs_before_;
  double resolution_;
  double offset_;
  Series slowness_;
  std::map<int, double> usual_variances_;  ///< By `size_class`.
};

/// What is known of the noise in the runs of one page.
class Noise {
 public:
  /// `resolution` is what one sample weighs.
  Noise(std::size_t runs_before, std::size_t runs_after, double resolution);

  /// Finds the usual spreads, and how fast the machine was in each run, from the times of all the
  /// page's functions.
  void learn(std::span<const Series> self, std::span<const Series> total);

  [[nodiscard]] Shift shift(const Series& values) const;
  /// The logarithm of the factor by which a quantity grew.
  [[nodiscard]] double growth(const Series& values) const;
  /// What such runs of a quantity can show. Nothing without repeats.
  [[nodiscard]] std::optional<Sensitivity> sensitivity(const Series& values, double risk) const;

 private:
  void learn_speeds(std::span<const Series> self);

  std::size_t runs_before_;
  std::size_t runs_;
  double resolution_;
  LogScale plain_;
  std::optional<LogScale> steady_;
};

}  // namespace symbolicate
