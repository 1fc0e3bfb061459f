#include "model/samples.h"

#include <algorithm>
#include <numeric>

namespace symbolicate {
namespace {

/// Reorders a column, unless it is an absent one.
template <typename Cell>
void reorder(std::vector<Cell>& column, const std::vector<Index>& order) {
  std::vector<Cell> sorted;
  sorted.reserve(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    sorted.push_back(column[order[row]]);
  }
  column = std::move(sorted);
}

}  // namespace

void MetricColumn::set(std::size_t row, double value) {
  if (row < values.size()) {
    values[row] = value;
  } else if (value != usual) {
    values.resize(row, usual);
    values.push_back(value);
  }
}

const MetricColumn* Samples::find(MetricIndex metric) const {
  const auto found = std::ranges::find(metrics, metric, &MetricColumn::metric);
  return found == metrics.end() ? nullptr : &*found;
}

MetricColumn& Samples::column(MetricIndex metric) {
  const auto found = std::ranges::find(metrics, metric, &MetricColumn::metric);
  return found == metrics.end() ? metrics.emplace_back(MetricColumn{metric}) : *found;
}

std::size_t Samples::add(StackIndex its_stack, double its_time) {
  stack.push_back(its_stack);
  time.push_back(its_time);
  return size() - 1;
}

void Samples::sort() {
  if (std::is_sorted(time.begin(), time.end())) {
    return;
  }
  std::vector<Index> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return time[a] < time[b]; });
  reorder(stack, order);
  reorder(labels, order);
  for (auto* optional : {&time, &event_delay, &cpu_delta}) {
    reorder(*optional, order);
  }
  for (MetricColumn& metric : metrics) {
    metric.values.resize(metric.values.empty() ? 0 : size(), metric.usual);
    reorder(metric.values, order);
  }
}

}  // namespace symbolicate
