#include "model/recording.h"

#include <algorithm>

#include "base/text.h"
#include "model/copier.h"
#include "model/names/demangle.h"

namespace symbolicate {
namespace {

void lay_end_to_end(Samples& samples, double interval) {
  double time = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    samples.time[i] = time;
    time += samples.count_at(i) * interval;
  }
}

double median_gap(const std::vector<Thread>& threads) {
  std::vector<double> gaps;
  for (const Thread& thread : threads) {
    const Samples& samples = thread.samples;
    double last = no_value;
    for (std::size_t row = 0; row < samples.size(); ++row) {
      if (samples.count_at(row) == 0) {
        continue;
      }
      if (const double time = samples.time[row]; time > last) {
        gaps.push_back(time - last);
      }
      last = samples.time[row];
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

ProcessIndex Recording::add_process(std::string_view name, std::string_view pid) {
  return profile.processes.add({.name = std::string(name), .pid = std::string(pid)});
}

ThreadIndex Recording::add_thread(ProcessIndex process, std::string_view name,
                                  std::string_view tid) {
  return profile.threads.add(
      {.name = std::string(name), .tid = std::string(tid), .process = process});
}

std::size_t Recording::sample(ThreadIndex thread, StackIndex stack, double time, double count) {
  Samples& samples = profile.threads[thread].samples;
  const std::size_t row = samples.add(stack, time);
  if (count != 1) {
    samples.column(count_metric).set(row, count);
  }
  return row;
}

FrameRow Recording::native_frame(std::string_view name, Address address) {
  return {.function = name.empty()
                          ? FunctionIndex()
                          : profile.functions.add_native(finish_rust_name(name), address.library()),
          .address = address};
}

FrameRow Recording::unplaced_frame(std::string_view name, std::string_view module,
                                   std::uint64_t address) {
  if (name.empty()) {  // With its module, it would count as a frame that has a name.
    return {profile.functions.add_label(address == no_address ? "???" : to_hex(address))};
  }
  return {profile.functions.add_native(finish_rust_name(name), module)};
}

CategoryIndex Recording::kernel_category() {
  if (!kernel_category_) {
    kernel_category_ = profile.meta.categories.add({"Kernel", "orange"});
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
  IndexedVector<ProcessIndex, Process> kept;
  IndexedVector<ProcessIndex, ProcessIndex> moved_to(profile.processes.size());
  for (Thread& thread : profile.threads) {
    if (!moved_to[thread.process]) {
      moved_to[thread.process] = kept.add(std::move(profile.processes[thread.process]));
    }
    thread.process = moved_to[thread.process];
  }
  profile.processes = std::move(kept);
}

Profile Recording::finish() && {
  damaged_.finish();
  drop_empty_threads();
  if (!profile.meta.has_times && profile.meta.interval == 0) {
    profile.meta.interval = 1;
  }
  for (Thread& thread : profile.threads) {
    if (!profile.meta.has_times) {
      lay_end_to_end(thread.samples, profile.meta.interval);
    }
    sort_by_time(thread);
  }
  const StackTableIndex shared = profile.stack_tables.add(std::exchange(stacks_, {}).table);
  drop_unused_stacks(profile, shared);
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
