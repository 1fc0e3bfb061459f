#include "formats/profiles/chrome/samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "base/json/document.h"
#include "model/weigher.h"
#include "symbolicate/error.h"

namespace symbolicate::chrome {
namespace {

FrameRow frame_of(const CpuProfile::Node& node, FunctionTable& functions) {
  const std::string name = json::Value(node.name).text();
  const std::string url = json::Value(node.url).text();
  if (name == "(root)" || name == "(program)") {
    return {.function = functions.add_label(name), .category = category::other};
  }
  if (name == "(idle)" || name == "(garbage collector)") {
    return {.function = functions.add_label(name),
            .category = name == "(idle)" ? category::idle : category::garbage};
  }
  if (url.empty() && node.line == 0 && !name.empty()) {  // A built-in, or a method of the DOM.
    return {.function = functions.add_label(name),
            .category = category::native,
            .relevant_for_js = true};
  }
  return {.function = functions.add_script(name.empty() ? "(anonymous)" : name, url),
          .file = functions.names.intern_if_any(url),
          .function_line = node.line,
          .function_column = node.column,
          .category = category::javascript};
}

/// The stack of each node. A node may come before its parent, or name its children instead.
class NodeStacks {
 public:
  NodeStacks(const CpuProfile& cpu, Recording& recording)
      : cpu_(cpu), recording_(recording), rows_(cpu.nodes.size()) {
    for (Index row = 0; row < rows_.size(); ++row) {
      const Index id = cpu.nodes[row].id;
      if (id <= 2 * rows_.size()) {
        dense_.resize(std::max<std::size_t>(dense_.size(), id + std::size_t{1}), no_index);
        dense_[id] = row;
      } else if (id != no_index) {
        sparse_[id] = row;
      }
    }
    for (Index row = 0; row < rows_.size(); ++row) {
      rows_[row].parent = row_of(cpu.nodes[row].parent);
    }
    for (const auto& [parent, child] : cpu.children) {
      if (const Index row = row_of(child); row != no_index) {
        rows_[row].parent = row_of(parent);
      }
    }
  }

  /// None if there is no such node. `line`, unless 0, is where its function was.
  StackIndex stack(Index id, Index line) {
    const Index row = row_of(id);
    if (row == no_index) {
      return {};
    }
    Row& node = rows_[row];
    if (!node.stack) {
      add_with_callers(row);
    }
    if (line == 0 || line == no_index) {
      return node.stack;
    }
    if (node.last_line != line) {
      FrameRow frame = recording_.stack_table().frame_of(node.stack);
      frame.line = node.last_line = line;
      node.last_line_stack = recording_.stack(recording_.stack_table().stacks[node.stack].prefix,
                                              recording_.frame(frame));
    }
    return node.last_line_stack;
  }

 private:
  struct Row {
    Index parent = no_index;
    StackIndex stack;
    Index last_line = 0;
    StackIndex last_line_stack;
  };

  [[nodiscard]] Index row_of(Index id) const {
    if (id < dense_.size()) {
      return dense_[id];
    }
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? no_index : found->second;
  }

  void add_with_callers(Index row) {
    for (; row != no_index && !rows_[row].stack; row = rows_[row].parent) {
      if (path_.size() == rows_.size()) {
        throw Error(fmt::format("node {} is among its own callers", cpu_.nodes[row].id));
      }
      path_.push_back(row);
    }
    for (StackIndex stack = row == no_index ? StackIndex() : rows_[row].stack; !path_.empty();
         path_.pop_back()) {
      rows_[path_.back()].stack = stack = recording_.stack(stack, frame(cpu_.nodes[path_.back()]));
    }
  }

  /// A function has many nodes, and the text of only its first is decoded.
  FrameIndex frame(const CpuProfile::Node& node) {
    const std::array position{node.line, node.column};
    key_.assign(reinterpret_cast<const char*>(position.data()), sizeof position);
    const Index row = functions_.intern(key_.append(node.name).append(1, ' ').append(node.url));
    if (row == frames_.size()) {
      frames_.push_back(recording_.frame(frame_of(node, recording_.profile.functions)));
    }
    return frames_[row];
  }

  const CpuProfile& cpu_;
  Recording& recording_;
  std::vector<Row> rows_;
  std::vector<Index> dense_;  ///< Rows by id, for the ids that are small.
  std::unordered_map<Index, Index> sparse_;
  std::vector<Index> path_;
  StringTable functions_;
  std::vector<FrameIndex> frames_;  ///< Of `functions_`.
  std::string key_;
};

/// For a profile that has lost its times, or never had any, the samples are spread evenly.
void add_counts(const CpuProfile& cpu, NodeStacks& stacks, ThreadIndex thread,
                Recording& recording) {
  std::unordered_map<Index, double> sampled;
  for (const Index id : cpu.samples) {
    ++sampled[id];
  }
  // The list of samples may be the part that is cut, and then the nodes know better.
  const bool uses_hits = cpu.time_deltas.empty() &&
                         std::ranges::any_of(cpu.nodes, [](auto& it) { return it.hits > 0; });
  double total = 0;
  for (const CpuProfile::Node& node : cpu.nodes) {
    if (const double count = uses_hits ? node.hits : sampled[node.id]; count > 0) {
      recording.sample(thread, stacks.stack(node.id, 0), 0, count);
      total += count;
    }
  }
  Meta& meta = recording.profile.meta;
  meta.has_times = false;
  meta.samples_measure_time = total > 0 && cpu.end > cpu.start;
  meta.interval = meta.samples_measure_time ? (cpu.end - cpu.start) / 1000 / total : 1;
}

/// V8 samples unevenly. As in DevTools, a sample lasts until the next.
void add_durations(std::size_t first, double end, Samples& samples, MetricColumn& durations) {
  for (std::size_t row = first; row < samples.size(); ++row) {
    const double next = row + 1 < samples.size() ? samples.time[row + 1] : end;
    const double before = row > first ? durations[row - 1] : 0;
    durations.set(row, next >= samples.time[row] ? next - samples.time[row] : before);
  }
}

}  // namespace

void set_meta(Meta& meta) {
  meta.product = "Chrome";
  meta.interval = 0;
  meta.categories = {{"Other", "grey"},     {"Idle", "transparent"}, {"JavaScript", "yellow"},
                     {"GC / CC", "orange"}, {"Native", "blue"},      {"DOM", "blue"}};
}

void add_samples(const CpuProfile& cpu, double origin, bool is_cut, ThreadIndex thread,
                 Recording& recording) {
  NodeStacks stacks(cpu, recording);
  if (cpu.time_deltas.size() != cpu.samples.size() && !cpu.time_deltas.empty() && !is_cut) {
    throw Error(fmt::format("it has {} samples, but {} times for them", cpu.samples.size(),
                            cpu.time_deltas.size()));
  }
  if (cpu.samples.empty() || cpu.time_deltas.size() != cpu.samples.size()) {
    return add_counts(cpu, stacks, thread, recording);
  }
  std::vector<std::pair<double, StackIndex>> timed;
  timed.reserve(cpu.samples.size());
  const bool has_lines = cpu.lines.size() == cpu.samples.size();
  double time = cpu.start - origin;
  std::size_t unknown = 0;
  for (std::size_t row = 0; row < cpu.samples.size(); ++row) {
    time += cpu.time_deltas[row];
    timed.emplace_back(time / 1000, stacks.stack(cpu.samples[row], has_lines ? cpu.lines[row] : 0));
    unknown += timed.back().second ? 0U : 1U;
  }
  if (!std::isfinite(time)) {
    throw Error("the time of a sample is not a number");
  }
  if (unknown > 0) {
    recording.warn("unknown-nodes",
                   fmt::format("{} samples have no stack: their nodes are missing", unknown));
  }
  if (!std::ranges::is_sorted(timed, {}, &decltype(timed)::value_type::first)) {
    std::ranges::stable_sort(timed, {}, &decltype(timed)::value_type::first);
  }
  Samples& samples = recording.profile.threads[thread].samples;
  const std::size_t first = samples.size();
  for (const auto& [its_time, stack] : timed) {
    samples.add(stack, its_time);
  }
  const MetricIndex metric =
      add_metric(recording.profile, {std::string(derived_metric::time), "ms"});
  add_durations(first, (cpu.end - origin) / 1000, samples, samples.column(metric));
}

}  // namespace symbolicate::chrome
