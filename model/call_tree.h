#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/function_key.h"
#include "model/weigher.h"

namespace symbolicate {

/// Makes `metric` that of a sum, with `other` added. Throws Error if the two cannot be.
void adopt_metric(Metric& metric, const Metric& other);

/// The functions, threads and processes of a call tree or a table of costs, each once.
class NameTable {
 public:
  /// As `FunctionKey`. A line's `script` is its file, and a thread's `library` its process.
  struct Entry {
    std::string_view name{};
    NameKind kind = NameKind::label;
    std::string_view library{};
    std::string_view script{};
    std::uint32_t line = 0;
  };

  Index add(const Entry& entry);
  Index add(const FunctionKey& key) {
    return add(Entry{key.name, key.kind, key.library, key.script, key.line});
  }
  Index add(std::string_view name, NameKind kind) { return add(Entry{name, kind}); }
  Index add(const NameTable& other, Index row) { return add(other.entry(row)); }

  [[nodiscard]] Entry entry(Index row) const {
    return {(*this)[row], kind(row), library(row), script(row), rows_[row].line};
  }
  [[nodiscard]] std::string_view operator[](Index row) const { return texts_[rows_[row].name]; }
  [[nodiscard]] NameKind kind(Index row) const { return rows_[row].kind; }
  [[nodiscard]] std::string_view library(Index row) const { return texts_[rows_[row].library]; }
  [[nodiscard]] std::string_view script(Index row) const { return texts_[rows_[row].script]; }
  [[nodiscard]] Index size() const { return static_cast<Index>(rows_.size()); }

 private:
  struct Row {
    Index name, library, script;
    NameKind kind;
    std::uint32_t line;

    /// Formats differ in what they call a label, but a thread is never a function.
    bool operator==(const Row& other) const {
      return name == other.name && library == other.library && script == other.script &&
             line == other.line && (kind == NameKind::group) == (other.kind == NameKind::group);
    }
  };
  StringTable texts_;
  std::vector<Row> rows_;
  RowFinder finder_;
};

/// The stacks of profiles, merged by function. Under the root come processes, then threads, then
/// frames. It is much smaller than a profile, and refers to none.
class CallTree {
 public:
  struct Node {
    Index parent;  ///< An earlier node; none for the root, which is node 0.
    Index name;
    double self = 0;
    double baseline = 0;  ///< In a comparison, `self` as it was before.
  };
  static constexpr Index first_frame_depth = 3;
  /// What a frame counts as. `comparable` is by function, as `comparable(FunctionKey)` has it, with
  /// one frame for a run of a library's frames without names.
  enum class Naming { function, comparable, library, file, line, thread, process, category };
  /// Some nodes, each with a weight of its own.
  using Leaves = std::vector<std::pair<Index, double>>;

  CallTree();
  CallTree(const Profile& profile, std::string_view metric, Naming naming = Naming::function);

  /// Adds `scale` times the other's `self` to the field `into`. Throws Error if metrics differ.
  void add(const CallTree& other, double scale = 1, double Node::* into = &Node::self);
  /// Adds the other's nodes without their weights, and returns the place of each.
  std::vector<Index> add_paths(const CallTree& other);
  /// Throws Error if the tree has another.
  void adopt(const Metric& metric);
  Index add_name(const NameTable::Entry& entry) { return names_.add(entry); }
  /// The node of that name under `parent`, which is added if there is none.
  Index child(Index parent, Index name);
  [[nodiscard]] Node& node(Index index) { return nodes_[index]; }

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const NameTable& names() const { return names_; }
  [[nodiscard]] const Metric& metric() const { return metric_; }

  struct Visit {
    Index node;
    Index depth;
  };
  /// Each node before its callees, and those by name.
  [[nodiscard]] std::vector<Visit> depth_first() const;

 private:
  NameTable names_;
  std::vector<Node> nodes_;
  RowFinder finder_;
  Metric metric_;
};

/// Gives the stacks of one profile their nodes in a tree.
class CallTreeBuilder {
 public:
  CallTreeBuilder(const Profile& profile, CallTree::Naming naming, CallTree& tree)
      : profile_(profile), naming_(naming), tree_(tree) {}

  /// Quickest if the stacks of one thread are asked for together.
  Index node_of(const Thread& thread, StackIndex stack);

 private:
  void turn_to(const Thread& thread);
  [[nodiscard]] FunctionKey key_for(const FrameRow& frame) const;
  Index name_of(FrameIndex index);
  Index callee_of(Index caller, FrameIndex frame);

  const Profile& profile_;
  CallTree::Naming naming_;
  CallTree& tree_;
  const Thread* thread_ = nullptr;
  Index thread_node_ = 0;
  SparseMap<StackIndex, Index> node_of_stack_;
  SparseMap<FrameIndex, Index> name_of_frame_;
  SparseMap<FunctionIndex, Index> name_of_function_;
  SparseMap<LibraryIndex, Index> name_of_unnamed_;
  std::vector<StackIndex> new_stacks_;
};

/// Self and total weight by function.
struct Costs {
  struct Row {
    double self = 0;
    double total = 0;  ///< Counts each sample once, however often the name is in its stack.
  };

  Costs() = default;
  explicit Costs(const CallTree& tree);

  /// Throws Error if metrics differ.
  void add(const Costs& other);
  /// The rows by falling `self`, then falling `total`, then name.
  [[nodiscard]] std::vector<Index> ranked() const;

  NameTable names;
  std::vector<Row> rows;
  double sum = 0;
  Metric metric;
};

}  // namespace symbolicate
