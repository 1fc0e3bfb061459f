#include "model/profile.h"

#include <algorithm>

#include "base/text.h"

namespace symbolicate {

std::string_view process_label(const Process& process) {
  if (!process.name.empty()) {
    return process.name;
  }
  return process.type.empty() ? std::string_view("unknown") : process.type;
}

std::string frame_label(const Profile& profile, const FrameRow& frame) {
  if (frame.function) {
    return std::string(profile.functions.name_of(frame.function));
  }
  return profile.libraries[frame.address.library()].id.debug_name + "+" +
         to_hex(frame.address.value());
}

bool is_bare_address(const Profile& profile, const FrameRow& frame) {
  if (frame.address) {
    return false;
  }
  const std::string_view name = profile.functions.name_of(frame.function);
  return (name.starts_with("0x") && parse_hex(name.substr(0, name.find(" (in ")))) ||
         name == "???" || name == "[unknown]";
}

LibraryIndex library_of(const Profile& profile, const FrameRow& frame) {
  return frame.address ? frame.address.library() : profile.functions[frame.function].library;
}

CategoryIndex default_category(const Meta& meta) {
  const auto grey = std::ranges::find(meta.categories, "grey", &Category::color);
  return CategoryIndex(
      grey == meta.categories.end() ? 0 : static_cast<Index>(grey - meta.categories.begin()));
}

double sample_count(const Profile& profile) {
  double count = 0;
  for (const Thread& thread : profile.threads) {
    const MetricColumn* const counts = thread.samples.find(count_metric);
    for (std::size_t row = 0; row < thread.samples.size(); ++row) {
      count += counts == nullptr ? 1 : (*counts)[row];
    }
  }
  return count;
}

IndexedVector<StackTableIndex, std::vector<ThreadIndex>> threads_by_stack_table(
    const Profile& profile) {
  IndexedVector<StackTableIndex, std::vector<ThreadIndex>> users(profile.stack_tables.size());
  for (const ThreadIndex thread : profile.threads.indices()) {
    users[profile.threads[thread].stack_table].push_back(thread);
  }
  return users;
}

MetricIndex add_metric(Profile& profile, Metric metric) {
  for (const MetricIndex index : profile.metrics.indices()) {
    if (profile.metrics[index] == metric) {
      return index;
    }
    if (profile.metrics[index].name == metric.name) {
      return add_metric(profile, {metric.name + " (" + metric.unit + ")", metric.unit});
    }
  }
  return profile.metrics.add(std::move(metric));
}

}  // namespace symbolicate
