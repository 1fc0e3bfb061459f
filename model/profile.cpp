#include "model/profile.h"

#include <numeric>

#include "base/text.h"

namespace symbolicate {

std::string_view process_label(const Process& process) {
  if (!process.name.empty()) {
    return process.name;
  }
  return process.type.empty() ? std::string_view("unknown") : process.type;
}

std::string frame_label(const Profile& profile, const Thread& thread, const FrameRow& frame) {
  if (frame.name != no_index || !frame.has_address()) {
    return std::string(thread.strings.or_empty(frame.name));
  }
  return profile.libraries[frame.library].id.debug_name + "+" + to_hex(frame.address);
}

Index default_category(const Meta& meta) {
  const auto grey = std::ranges::find(meta.categories, "grey", &Category::color);
  return grey == meta.categories.end() ? 0 : static_cast<Index>(grey - meta.categories.begin());
}

double sample_count(const Profile& profile) {
  double count = 0;
  for (const Thread& thread : profile.threads) {
    const Samples& samples = thread.samples;
    count += samples.weight.empty() || samples.weight_type != WeightType::samples
                 ? static_cast<double>(samples.size())
                 : std::accumulate(samples.weight.begin(), samples.weight.end(), 0.0);
  }
  return count;
}

std::vector<double> self_weights(const Thread& thread) {
  std::vector<double> weights(thread.stacks.size());
  for (std::size_t row = 0; row < thread.samples.size(); ++row) {
    if (const Index stack = thread.samples.stack[row]; stack != no_index) {
      weights[stack] += thread.samples.weight_at(row);
    }
  }
  return weights;
}

}  // namespace symbolicate
