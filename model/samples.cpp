#include "model/samples.h"

#include <algorithm>
#include <numeric>

namespace symbolicate {
namespace {

/// Reorders a column, unless it is an absent one.
template <typename Cell>
void reorder(std::vector<Cell>& column, const std::vector<Index>& order) {
  std::vector<Cell> sorted;
  sorted.reserve(column.empty() ? 0 : order.size());
  for (std::size_t row = 0; !column.empty() && row < order.size(); ++row) {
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
  take_rows(order);
}

void Samples::keep_if(const std::function<bool(std::size_t)>& keep) {
  std::vector<Index> rows;
  for (Index row = 0; row < size(); ++row) {
    if (keep(row)) {
      rows.push_back(row);
    }
  }
  if (rows.size() < size()) {
    take_rows(rows);
  }
}

void Samples::take_rows(const std::vector<Index>& rows) {
  for (MetricColumn& metric : metrics) {
    metric.values.resize(metric.values.empty() ? 0 : size(), metric.usual);
    reorder(metric.values, rows);
  }
  reorder(stack, rows);
  reorder(labels, rows);
  for (auto* optional : {&time, &event_delay, &cpu_delta, &argument_values}) {
    reorder(*optional, rows);
  }
}

}  // namespace symbolicate
