#include "symbolicator/views/sample_tree.h"

#include <algorithm>
#include <utility>

#include "symbolicator/transforms/idle.h"

namespace symbolicate {
namespace {

constexpr std::string_view baseline_column = "before";

/// The thread with only its idle samples, or with all else. The other rows stay, without their
/// stacks, since a sample's CPU time depends on the row before it.
Thread part_of(const Thread& thread, const IdleTest& test, bool idle) {
  Thread part;
  part.samples = thread.samples;
  for (std::size_t row = 0; row < part.samples.size(); ++row) {
    if (test.is_idle_sample(thread, row) != idle) {
      part.samples.stack[row] = {};
    }
  }
  if (!idle) {
    part.js_allocations = thread.js_allocations;
    part.native_allocations = thread.native_allocations;
  }
  return part;
}

}  // namespace

/// Gives the stacks of one profile their nodes.
class SampleTree::Builder {
 public:
  Builder(const Profile& profile, SampleTree& tree) : profile_(profile), tree_(tree) {}

  void turn_to(const Thread& thread) {
    if (table_ != &profile_.stacks_of(thread)) {
      table_ = &profile_.stacks_of(thread);
      frame_of_row_.clear();
    }
    node_of_stack_.clear();
    const Index process = tree_.group(0, process_label(profile_.processes[thread.process]));
    thread_node_ = tree_.group(process, thread.name);
  }

  /// The node for samples that end in `stack`.
  Index leaf_of(StackIndex stack, bool is_idle) {
    const Node node = tree_.nodes_[node_of(stack)];
    ViewFrame frame = tree_.frames_[node.frame];
    frame.is_idle = is_idle;
    if (is_unnamed(node.frame)) {
      frame.address = table_->frame_of(stack).address.value();
    }
    return tree_.child(node.parent, tree_.frames_.add(frame));
  }

 private:
  [[nodiscard]] bool is_unnamed(Index frame) const {
    return tree_.frames_.functions.kind(tree_.frames_[frame].function) == NameKind::address;
  }

  Index node_of(StackIndex stack) {
    for (; stack && node_of_stack_.find(stack) == nullptr; stack = table_->stacks[stack].prefix) {
      new_stacks_.push_back(stack);
    }
    Index node = stack ? node_of_stack_[stack] : thread_node_;
    for (; !new_stacks_.empty(); new_stacks_.pop_back()) {
      const Index frame = frame_of(table_->stacks[new_stacks_.back()].frame);
      if (frame != tree_.nodes_[node].frame || !is_unnamed(frame)) {
        node = tree_.child(node, frame);
      }
      node_of_stack_[new_stacks_.back()] = node;
    }
    return node;
  }

  Index frame_of(FrameIndex index) {
    if (const Index* const known = frame_of_row_.find(index)) {
      return *known;
    }
    const FrameRow& row = table_->frames[index];
    const FunctionKey key = key_of(profile_, row);
    const FunctionKey folded = comparable(key);
    FrameTable& frames = tree_.frames_;
    if (folded.kind == NameKind::address) {
      return frame_of_row_[index] = frames.add({.function = frames.functions.add(folded)});
    }
    const std::string file = source_file_of(profile_, row);
    return frame_of_row_[index] = frames.add(
               {.function = frames.functions.add(key),
                .file = file.empty() ? no_index : frames.files.intern(file),
                .line = row.line,
                .function_line = row.function_line,
                .is_inlined = row.inline_depth > 0,
                .is_for_scripts = key.kind == NameKind::javascript || row.relevant_for_js});
  }

  const Profile& profile_;
  SampleTree& tree_;
  const StackTable* table_ = nullptr;
  Index thread_node_ = 0;
  SparseMap<StackIndex, Index> node_of_stack_;
  SparseMap<FrameIndex, Index> frame_of_row_;
  std::vector<StackIndex> new_stacks_;
};

void SampleTree::Column::add(Index node, double weight) {
  self.resize(std::max(self.size(), std::size_t{node} + 1));
  self[node] += weight;
}

SampleTree::SampleTree() {
  child(no_index, frames_.add({.function = frames_.functions.add("all", NameKind::group)}));
}

SampleTree::SampleTree(const Profile& profile, std::string_view metric) : SampleTree() {
  std::vector<Weigher> weighers;
  const auto add_column = [&](std::string_view name) {
    columns_.push_back({weighers.emplace_back(profile, name).metric(), {}, 1});
  };
  add_column(metric);
  if (metric == derived_metric::cpu && columns_.front().metric.name == derived_metric::time) {
    columns_.front().metric.name = metric;  // It stands in for CPU time, as a note says.
  }
  for (const Metric& other : metrics_of(profile)) {
    if (other != columns_.front().metric) {
      add_column(other.name);
    }
  }
  const IdleTest idle_test(profile);
  Builder builder(profile, *this);
  for (const Thread& thread : profile.threads) {
    builder.turn_to(thread);
    for (const bool is_idle : {false, true}) {
      const Thread part = part_of(thread, idle_test, is_idle);
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        for (const auto& [stack, weight] : weighers[column].self_weights(part)) {
          columns_[column].add(builder.leaf_of(stack, is_idle), weight);
        }
      }
    }
  }
}

SampleTree::SampleTree(const CallTree& comparison) : SampleTree() {
  const std::string& unit = comparison.metric().unit;
  columns_ = {{{"after", unit}, {}, 1}, {{std::string(baseline_column), unit}, {}, 1}};
  std::vector<Index> places(comparison.nodes().size());
  for (std::size_t at = 1; at < places.size(); ++at) {
    const CallTree::Node& node = comparison.nodes()[at];
    const NameTable::Entry entry = comparison.names().entry(node.name);
    places[at] = entry.kind == NameKind::group
                     ? group(places[node.parent], entry.name)
                     : child(places[node.parent],
                             frames_.add({.function = frames_.functions.add(entry),
                                          .is_for_scripts = entry.kind == NameKind::javascript}));
    columns_[0].add(places[at], node.self);
    columns_[1].add(places[at], node.baseline);
  }
}

void SampleTree::add(const SampleTree& other) {
  std::vector<Index> frames(other.frames_.rows().size());
  for (Index frame = 0; frame < frames.size(); ++frame) {
    frames[frame] = frames_.add(other.frames_, frame);
  }
  std::vector<Index> places(other.nodes_.size());
  for (std::size_t node = 1; node < places.size(); ++node) {
    places[node] = child(places[other.nodes_[node].parent], frames[other.nodes_[node].frame]);
  }
  for (const Column& theirs : other.columns_) {
    const auto known = std::ranges::find(columns_, theirs.metric, &Column::metric);
    Column& ours = known == columns_.end() ? columns_.emplace_back(Column{theirs.metric}) : *known;
    ours.runs += theirs.runs;
    for (std::size_t node = 0; node < theirs.self.size(); ++node) {
      ours.add(places[node], theirs.self[node]);
    }
  }
}

CallTree SampleTree::by_function() const {
  CallTree tree;
  tree.adopt(columns_.front().metric);
  const bool has_baseline = columns_.size() == 2 && columns_.back().metric.name == baseline_column;
  std::vector<Index> places(nodes_.size());
  for (Index node = 1; node < places.size(); ++node) {
    const NameTable::Entry entry = frames_.functions.entry(frames_[nodes_[node].frame].function);
    places[node] = tree.child(places[nodes_[node].parent], tree.add_name(entry));
    tree.node(places[node]).self += columns_.front().mean(node);
    tree.node(places[node]).baseline += has_baseline ? columns_.back().mean(node) : 0;
  }
  return tree;
}

Index SampleTree::child(Index parent, Index frame) {
  return intern_row(nodes_, finder_, Node{parent, frame}, hash_of(parent, frame));
}

Index SampleTree::group(Index parent, std::string_view name) {
  return name.empty() || name == "unknown"
             ? parent
             : child(parent,
                     frames_.add({.function = frames_.functions.add(name, NameKind::group)}));
}

}  // namespace symbolicate
