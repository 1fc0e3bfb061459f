#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/indices.h"

namespace symbolicate {

/// An absent time or measurement. Test with `std::isnan`.
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// Something that samples measure. Values of two metrics are never added.
struct Metric {
  std::string name{};  ///< As `--metric` takes it: "samples", "cache-misses", "inuse_space".
  std::string unit{};  ///< In the plural: "samples", "ms", "bytes", "nanoseconds", "cache-misses".

  bool operator==(const Metric&) const = default;
};

/// Every profile's first metric, "samples", even if none of its threads has it.
inline constexpr MetricIndex count_metric{0};

/// One metric's values for the samples of a thread. A sample that it does not apply to has 0.
struct MetricColumn {
  MetricIndex metric = count_metric;
  double usual = 0;  ///< The value of every row past `values`, which so often stays empty.
  std::vector<double> values{};

  [[nodiscard]] double operator[](std::size_t row) const {
    return row < values.size() ? values[row] : usual;
  }
  void set(std::size_t row, double value);
};

/// A note on a sample, as pprof has them: a text, or a number with its unit.
struct SampleLabel {
  std::string key{};
  std::string text{};
  std::optional<std::int64_t> number{};
  std::string unit{};

  auto operator<=>(const SampleLabel&) const = default;
};
using LabelSet = std::vector<SampleLabel>;

/// Columns, in time order. One marked optional is either empty or as long as `stack`.
struct Samples {
  std::vector<StackIndex> stack{};  ///< None for a sample without one.
  std::vector<double> time{};
  /// The metrics that this thread has. Unless a reader says otherwise, each sample counts as one.
  std::vector<MetricColumn> metrics{{.metric = count_metric, .usual = 1}};
  std::vector<LabelSetIndex> labels{};  ///< Optional; none for a sample without labels.
  std::vector<double> event_delay{};    ///< Optional.
  std::vector<double> cpu_delta{};      ///< Optional: CPU used since the sample before.
  /// Optional: where the JavaScript tracer put a call's arguments, in the thread's `extra`.
  std::vector<double> argument_values{};
  bool delay_is_responsiveness = false;  ///< `event_delay` holds the older measure.
  /// `cpu_delta` was limited after each hole, so that rows could be dropped without making new
  /// ones.
  bool cpu_is_settled = false;

  [[nodiscard]] std::size_t size() const { return stack.size(); }
  /// Null if this thread does not have the metric.
  [[nodiscard]] const MetricColumn* find(MetricIndex metric) const;
  /// A column of zeros is added if there is none.
  MetricColumn& column(MetricIndex metric);
  /// How many samples a row stands for: 1 in a thread that measures something else.
  [[nodiscard]] double count_at(std::size_t row) const {
    const MetricColumn* const counts = find(count_metric);
    return counts == nullptr ? 1 : (*counts)[row];
  }

  /// Adds a row, and returns its number. Optional columns are the caller's to keep in step.
  std::size_t add(StackIndex its_stack, double its_time);
  /// Puts the rows in time order. Stable.
  void sort();
  /// Drops the rows for which `keep(row)` is false. It sees them all before any is dropped.
  void keep_if(const std::function<bool(std::size_t)>& keep);

 private:
  void take_rows(const std::vector<Index>& rows);
};

}  // namespace symbolicate
