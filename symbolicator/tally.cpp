#include "symbolicator/tally.h"

#include <fmt/core.h>

#include <cmath>

#include "model/identity.h"
#include "symbolicator/explanation.h"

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

/// For each frame of a stack table, how often the samples' stacks hold it.
IndexedVector<FrameIndex, double> samples_by_frame(const Profile& profile, const StackTable& table,
                                                   std::span<const ThreadIndex> threads) {
  IndexedVector<StackIndex, double> counts(table.stacks.size());
  for (const ThreadIndex thread : threads) {
    const Samples& samples = profile.threads[thread].samples;
    const MetricColumn* const column = samples.find(count_metric);
    for (std::size_t row = 0; row < samples.size(); ++row) {
      if (samples.stack[row]) {  // A comparison's samples can count for less than nothing.
        counts[samples.stack[row]] += column == nullptr ? 1 : std::abs((*column)[row]);
      }
    }
  }
  IndexedVector<FrameIndex, double> by_frame(table.frames.size());
  for (const StackIndex stack : table.stacks.indices() | std::views::reverse) {
    const auto [prefix, frame] = table.stacks[stack];
    by_frame[frame] += counts[stack];
    if (prefix) {
      counts[prefix] += counts[stack];
    }
  }
  return by_frame;
}

/// Gecko names the scripts that its JIT code runs in frames of their own. So if its list of
/// libraries is whole, an address outside them is no frame that lacks a name.
bool names_its_jit_code(const Profile& profile) {
  return profile.meta.samples_idle_threads && !profile.libraries.empty() &&
         std::ranges::count(profile.warnings, "bad-libs", &Warning::code) == 0 &&
         std::ranges::any_of(profile.processes, [](const Process& it) { return !it.type.empty(); });
}

}  // namespace

FrameCounts count_frames(const Profile& profile) {
  const bool counts_bare_addresses = !names_its_jit_code(profile);
  double named_without_module = 0;
  FrameCounts counts;
  counts.by_library.resize(profile.libraries.size());
  const auto users = threads_by_stack_table(profile);
  for (const StackTableIndex index : users.indices()) {
    const StackTable& table = profile.stack_tables[index];
    const auto samples = samples_by_frame(profile, table, users[index]);
    for (const FrameIndex row : table.frames.indices()) {
      const FrameRow& frame = table.frames[row];
      if (frame.inline_depth > 0 || samples[row] == 0) {
        continue;
      }
      if (frame.address) {
        FrameCount& count = counts.by_library[frame.address.library()];
        count.all += samples[row];
        count.named += frame.function ? samples[row] : 0;
      } else if (is_bare_address(profile, frame)) {
        counts.elsewhere.all += counts_bare_addresses ? samples[row] : 0;
      } else if (const Function& function = profile.functions[frame.function];
                 function.library || function.module_name) {
        counts.elsewhere.all += samples[row];
        counts.elsewhere.named += samples[row];
      } else if (function.kind == FunctionKind::native) {
        named_without_module += samples[row];
      }
    }
  }
  // A profile of mere names had nothing to look up, and must not hide what another one lacks.
  if (counts.elsewhere.all > 0 || !profile.libraries.empty()) {
    counts.elsewhere.all += named_without_module;
    counts.elsewhere.named += named_without_module;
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

void Tally::add_elsewhere(FrameCount frames) {
  const std::scoped_lock lock(mutex_);
  elsewhere_.all += frames.all;
  elsewhere_.named += frames.named;
}

void Tally::finish(Report& report) const {
  FrameCount total = elsewhere_;
  for (const auto& [key, module] : modules_) {
    total.all += module.frames.all;
    total.named += module.frames.named;
  }
  const auto percent = [&](double frames) { return total.all > 0 ? frames / total.all * 100 : 0; };
  const bool has_read_any = std::ranges::any_of(
      report.profiles, [](const ProfileReport& it) { return it.status != ProfileStatus::failed; });
  report.coverage = total.all > 0 ? percent(total.named) : (has_read_any ? 100 : 0);
  if (const double bare = percent(elsewhere_.all - elsewhere_.named); bare >= 1) {
    report.warnings.push_back(
        {"no-module",
         fmt::format(
             "{:.1f}% of the frames lie in no module that the recording lists, so no symbols can "
             "name them; they are JIT code (under Linux perf, have its runtime write "
             "a perf map or a jitdump), or stack walks that went astray for want of frame pointers",
             bare),
         true});
  }
  for (const auto& [key, module] : modules_) {
    ModuleReport& entry = report.modules.emplace_back(module.located.report);
    entry.addresses = module.asked.size();
    entry.resolved = module.answered.size();
    entry.share = percent(module.frames.all);
    entry.unnamed_share = percent(module.frames.all - module.frames.named);
    if (module.located.table) {
      add_new(entry.warnings, module.located.table->warnings());
    }
    explain_missing_names(entry, module.located.table.get());
  }
  std::ranges::stable_sort(report.modules, std::greater{}, [](const ModuleReport& module) {
    return std::pair(module.unnamed_share, module.share);
  });
}

}  // namespace symbolicate
