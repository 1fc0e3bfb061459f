#pragma once

#include <string>
#include <vector>

#include "model/function_key.h"
#include "model/weigher.h"

namespace symbolicate {

/// The functions, threads and processes of a call tree or a table of costs, each once.
class NameTable {
 public:
  Index add(const FunctionKey& key) { return add(key.name, key.kind, key.library, key.script); }
  Index add(std::string_view name, NameKind kind, std::string_view library = {},
            std::string_view script = {});
  Index add(const NameTable& other, Index row) {
    return add(other[row], other.kind(row), other.library(row), other.script(row));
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

    /// Formats differ in what they call a label, but a thread is never a function.
    bool operator==(const Row& other) const {
      return name == other.name && library == other.library && script == other.script &&
             (kind == NameKind::group) == (other.kind == NameKind::group);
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
  enum class Naming { function, bare_name, library };
  enum class Threads { apart, joined };

  CallTree();
  CallTree(const Profile& profile, std::string_view metric, Naming naming = Naming::function);

  /// Adds `scale` times the other's `self` to the field `into`. Throws Error if metrics differ.
  void add(const CallTree& other, double scale = 1, double Node::* into = &Node::self,
           Threads threads = Threads::apart);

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
  Index child(Index parent, Index name);

  NameTable names_;
  std::vector<Node> nodes_;
  RowFinder finder_;
  Metric metric_;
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
