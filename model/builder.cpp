#include "model/builder.h"

#include <cmath>
#include <numeric>

#include "model/identity.h"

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

double sort_time(const Marker& marker) {
  const double time = std::isnan(marker.end) ? marker.start : marker.end;
  return std::isnan(time) ? 0 : time;
}

}  // namespace

Index ThreadBuilder::frame(const FrameRow& row) {
  return intern_row(thread.frames, frames_, row,
                    hash_of(row.name, row.library, row.address, row.file, row.line, row.column,
                            row.inner_window_id));
}

Index ThreadBuilder::label(std::string_view name) {
  return frame({.name = thread.strings.intern(name)});
}

Index ThreadBuilder::native(Index library, std::uint64_t address, std::string_view name) {
  return frame({.name = name.empty() ? no_index : thread.strings.intern(name),
                .library = library,
                .address = address,
                .kind = FrameKind::native});
}

Index ThreadBuilder::stack(Index prefix, Index frame) {
  return intern_row(thread.stacks, stacks_, {prefix, frame}, hash_of(prefix, frame));
}

void ThreadBuilder::sample(Index stack, double time, double weight) {
  Samples& samples = thread.samples;
  if (weight != 1 || !samples.weight.empty()) {
    samples.weight.resize(samples.size(), 1);
    samples.weight.push_back(weight);
  }
  samples.stack.push_back(stack);
  samples.time.push_back(time);
}

Thread ThreadBuilder::finish() && {
  sort_by_time(thread);
  return std::move(thread);
}

void sort_by_time(Thread& thread) {
  Samples& samples = thread.samples;
  if (!std::ranges::is_sorted(samples.time)) {
    std::vector<Index> order(samples.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index row) { return samples.time[row]; });
    reorder(samples.stack, order);
    for (auto* column :
         {&samples.time, &samples.weight, &samples.event_delay, &samples.cpu_delta}) {
      reorder(*column, order);
    }
  }
  if (!std::ranges::is_sorted(thread.markers, {}, sort_time)) {
    std::ranges::stable_sort(thread.markers, {}, [](const Marker& m) { return sort_time(m); });
  }
}

Index LibraryList::add(Library library) {
  library.id = normal_module_id(std::move(library.id));
  const std::string key = module_key(library.id);
  const auto fresh = static_cast<Index>(libraries_.size());
  const std::uint64_t hash = hash_of(std::hash<std::string>{}(key), library.anchor_address);
  const Index index = finder_.find_or_add(hash, fresh, [&](Index row) {
    const Library& other = libraries_[row];
    return other.address_space == library.address_space &&
           other.anchor_address == library.anchor_address &&
           other.anchor_name == library.anchor_name && module_key(other.id) == key;
  });
  if (index == fresh) {
    libraries_.push_back(std::move(library));
  }
  return index;
}

}  // namespace symbolicate
