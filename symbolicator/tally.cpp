#include "symbolicator/tally.h"

#include <cmath>

#include "model/identity.h"

namespace symbolicate {
namespace {

void unite(std::vector<std::uint64_t>& all, std::span<const std::uint64_t> more) {
  const auto added = all.insert(all.end(), more.begin(), more.end());
  std::inplace_merge(all.begin(), added, all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

void add_new(std::vector<Warning>& all, const std::vector<Warning>& more) {
  for (const Warning& warning : more) {
    if (std::ranges::find(all, warning) == all.end()) {
      all.push_back(warning);
    }
  }
}

}  // namespace

std::vector<FrameCount> count_frames(const Profile& profile) {
  std::vector<FrameCount> counts(profile.libraries.size() + 1);
  for (const Thread& thread : profile.threads) {
    std::vector<double> weights = self_weights(thread);
    // A comparison's samples can weigh less than nothing.
    std::ranges::transform(weights, weights.begin(), [](double w) { return std::abs(w); });
    for (std::size_t row = weights.size(); row-- > 0;) {
      const auto [prefix, frame_index] = thread.stacks[row];
      if (prefix != no_index) {
        weights[prefix] += weights[row];
      }
      const FrameRow& frame = thread.frames[frame_index];
      const bool is_named = frame.name != no_index;
      const bool names_module = frame.library != no_index || frame.module_name != no_index;
      if (frame.inline_depth == 0 && (frame.has_address() || (is_named && names_module))) {
        FrameCount& count = frame.has_address() ? counts[frame.library] : counts.back();
        count.all += weights[row];
        count.named += is_named ? weights[row] : 0;
      }
    }
  }
  return counts;
}

void Tally::add(const ModuleId& module, const Located& located,
                std::span<const std::uint64_t> asked, std::span<const std::uint64_t> answered,
                FrameCount frames) {
  const std::scoped_lock lock(mutex_);
  // Two inputs that bring their own symbols may find different ones for one module.
  const std::string key = module_key(module) + "\n" +
                          std::string(to_string(located.report.status)) + "\n" +
                          located.report.file;
  Module& sum = modules_.try_emplace(key, Module{located, {}, {}, {}}).first->second;
  add_new(sum.located.report.warnings, located.report.warnings);
  unite(sum.asked, asked);
  unite(sum.answered, answered);
  sum.frames.all += frames.all;
  sum.frames.named += frames.named;
}

void Tally::add_named(double frames) {
  const std::scoped_lock lock(mutex_);
  named_elsewhere_ += frames;
}

void Tally::finish(Report& report) const {
  FrameCount total{named_elsewhere_, named_elsewhere_};
  for (const auto& [key, module] : modules_) {
    total.all += module.frames.all;
    total.named += module.frames.named;
  }
  const auto percent = [&](double frames) { return total.all > 0 ? frames / total.all * 100 : 0; };
  report.coverage = total.all > 0 ? percent(total.named) : 100;
  for (const auto& [key, module] : modules_) {
    ModuleReport& entry = report.modules.emplace_back(module.located.report);
    entry.addresses = module.asked.size();
    entry.resolved = module.answered.size();
    entry.share = percent(module.frames.all);
    entry.unnamed_share = percent(module.frames.all - module.frames.named);
    if (module.located.table) {
      add_new(entry.warnings, module.located.table->warnings());
    }
  }
  std::ranges::stable_sort(report.modules, std::greater{}, [](const ModuleReport& module) {
    return std::pair(module.unnamed_share, module.share);
  });
}

}  // namespace symbolicate
