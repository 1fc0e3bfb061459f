#include "model/recording.h"

#include <algorithm>

#include "base/text.h"
#include "model/thread_extractor.h"

namespace symbolicate {
namespace {

void lay_end_to_end(Samples& samples, double interval) {
  double time = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples.time[i] = time;
    time += samples.weight_at(i) * interval;
  }
}

double median_gap(const std::vector<Thread>& threads) {
  std::vector<double> gaps;
  for (const Thread& thread : threads) {
    const auto& time = thread.samples.time;
    for (std::size_t i = 1; i < time.size(); ++i) {
      if (time[i] > time[i - 1]) {
        gaps.push_back(time[i] - time[i - 1]);
      }
    }
  }
  if (gaps.empty()) {
    return 1;
  }
  const auto middle = gaps.begin() + static_cast<std::ptrdiff_t>(gaps.size() / 2);
  std::nth_element(gaps.begin(), middle, gaps.end());
  return *middle;
}

}  // namespace

Index Recording::add_process(std::string_view name, std::string_view pid) {
  profile.processes.push_back({.name = std::string(name), .pid = std::string(pid)});
  return static_cast<Index>(profile.processes.size() - 1);
}

Index Recording::add_thread(Index process, std::string_view name, std::string_view tid) {
  profile.threads.push_back(
      {.name = std::string(name), .tid = std::string(tid), .process = process});
  return static_cast<Index>(profile.threads.size() - 1);
}

Index Recording::site(const Site& site) {
  return intern_row(sites_, site_finder_, site,
                    hash_of(site.what, site.where, site.name, site.inline_depth, site.is_caller));
}

Index Recording::new_site(const Site& site) {
  sites_.push_back(site);
  return static_cast<Index>(sites_.size() - 1);
}

Index Recording::new_stack(Index prefix, Index site) {
  shared_.thread.stacks.push_back({prefix, site});
  return static_cast<Index>(shared_.thread.stacks.size() - 1);
}

void Recording::sample(Index thread, Index stack, double time, double weight) {
  Samples& samples = profile.threads[thread].samples;
  if (weight != 1 || !samples.weight.empty()) {
    samples.weight.resize(samples.size(), 1);
    samples.weight.push_back(weight);
  }
  samples.stack.push_back(stack);
  samples.time.push_back(time);
}

Index Recording::string(std::string_view text) {
  return text.empty() ? no_index : shared_.thread.strings.intern(text);
}

FrameRow Recording::unplaced_frame(std::string_view name, std::string_view module,
                                   std::uint64_t address) {
  if (name.empty()) {  // With its module, it would count as a frame that has a name.
    return {.name = string(address == no_address ? "???" : to_hex(address))};
  }
  return {.name = string(name), .module_name = string(module), .kind = FrameKind::native};
}

Index Recording::kernel_category() {
  if (kernel_category_ == no_index) {
    kernel_category_ = static_cast<Index>(profile.meta.categories.size());
    profile.meta.categories.push_back({"Kernel", "orange"});
  }
  return kernel_category_;
}

void Recording::warn(std::string code, std::string message) {
  profile.warnings.push_back({std::move(code), std::move(message)});
}

void Recording::note(std::string code, std::string message) {
  profile.warnings.push_back({std::move(code), std::move(message), true});
}

void Recording::drop_empty_threads() {
  std::erase_if(profile.threads, [](const Thread& thread) {
    return thread.samples.size() == 0 && thread.markers.empty();
  });
  std::vector<Process> kept;
  std::vector<Index> moved_to(profile.processes.size(), no_index);
  for (Thread& thread : profile.threads) {
    if (moved_to[thread.process] == no_index) {
      moved_to[thread.process] = static_cast<Index>(kept.size());
      kept.push_back(std::move(profile.processes[thread.process]));
    }
    thread.process = moved_to[thread.process];
  }
  profile.processes = std::move(kept);
}

Profile Recording::finish(const std::function<FrameRow(const Site&)>& frame_of) && {
  damaged_.finish();
  // Sites that differ, as in two processes, often come to the same frame.
  std::vector<Index> frames;
  frames.reserve(sites_.size());
  for (const Site& site : sites_) {
    FrameRow frame = frame_of(site);
    frame.inline_depth = site.inline_depth;
    frames.push_back(shared_.frame(frame));
  }
  for (StackRow& row : shared_.thread.stacks) {
    row.frame = frames[row.frame];
  }

  drop_empty_threads();
  ThreadExtractor extractor(shared_.thread);
  for (Thread& thread : profile.threads) {
    if (!profile.meta.has_times) {
      lay_end_to_end(thread.samples, profile.meta.interval);
    }
    sort_by_time(thread);
    extractor.extract(thread);
  }
  if (profile.meta.interval == 0) {
    profile.meta.interval = median_gap(profile.threads);
  }
  if (profile.threads.empty()) {
    warn("no-samples", "it holds no samples");
    add_thread(add_process("", "0"), "unknown", "0");
  }
  return std::move(profile);
}

}  // namespace symbolicate
