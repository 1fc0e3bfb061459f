#pragma once

#include <string_view>
#include <vector>

#include "symbolicator/views/frame_table.h"

namespace symbolicate {

/// What a view is drawn from: the stacks of some runs, merged by frame, in each of their metrics.
/// Under the root come processes and threads, where they have names. A run of one library's frames
/// without names is one frame.
class SampleTree {
 public:
  struct Node {
    Index parent = no_index;  ///< An earlier node; none for the root, which is node 0.
    Index frame = no_index;

    bool operator==(const Node&) const = default;
  };
  struct Column {
    Metric metric{};
    std::vector<double> self{};  ///< Summed over `runs`. Nodes past its end weigh nothing.
    std::size_t runs = 0;        ///< Those that have the metric.

    void add(Index node, double weight);
    [[nodiscard]] double mean(Index node) const {
      return node < self.size() ? self[node] / static_cast<double>(runs) : 0;
    }
  };

  SampleTree();
  /// One run. Its first column is `metric`, which is as for `Weigher`.
  SampleTree(const Profile& profile, std::string_view metric);
  /// A comparison, with the columns "after" and "before".
  explicit SampleTree(const CallTree& comparison);

  /// Adds the other's runs.
  void add(const SampleTree& other);
  /// The first column by function, with the one named "before" as its baseline.
  [[nodiscard]] CallTree by_function() const;

  [[nodiscard]] const FrameTable& frames() const { return frames_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }

 private:
  class Builder;

  Index child(Index parent, Index frame);
  /// `parent` itself, for a process or thread that the file does not name.
  Index group(Index parent, std::string_view name);

  FrameTable frames_;
  std::vector<Node> nodes_;
  RowFinder finder_;
  std::vector<Column> columns_;
};

}  // namespace symbolicate
