#pragma once

#include <string>
#include <vector>

#include "model/weights.h"

namespace symbolicate {

/// What the names in a call tree or a table of costs stand for.
class NameTable {
 public:
  enum class Kind : std::uint8_t { group, label, native, javascript, address };

  /// A name that comes with different libraries has none.
  Index add(std::string_view name, Kind kind, std::string_view library = {});
  Index add(const NameTable& other, Index name) {
    return add(other[name], other.kind(name), other.library(name));
  }

  [[nodiscard]] std::string_view operator[](Index name) const { return names_[name]; }
  [[nodiscard]] Kind kind(Index name) const { return details_[name].kind; }
  [[nodiscard]] std::string_view library(Index name) const {
    return libraries_[details_[name].library];
  }
  [[nodiscard]] Index size() const { return names_.size(); }

 private:
  struct Details {
    Index library;
    Kind kind;
  };
  StringTable names_;
  StringTable libraries_;
  std::vector<Details> details_;
};

/// The stacks of profiles, merged by name. Under the root come processes, then threads, then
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
  enum class Naming { function, library };
  enum class Threads { apart, joined };

  CallTree();
  CallTree(const Profile& profile, Weighing weighing, Naming naming = Naming::function);

  /// Adds `scale` times the other's `self` to the field `into`. Throws Error if units differ.
  void add(const CallTree& other, double scale = 1, double Node::* into = &Node::self,
           Threads threads = Threads::apart);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const NameTable& names() const { return names_; }
  [[nodiscard]] std::string_view unit() const { return unit_; }

  struct Visit {
    Index node;
    Index depth;
  };
  /// Each node before its callees, and those by name.
  [[nodiscard]] std::vector<Visit> depth_first() const;

 private:
  Index child(Index parent, Index name);
  void add_thread(const Profile& profile, const Thread& thread, const Scales& scales,
                  Naming naming);

  NameTable names_;
  std::vector<Node> nodes_;
  RowFinder finder_;
  std::string_view unit_;
};

/// Self and total weight by name.
struct Costs {
  struct Row {
    double self = 0;
    double total = 0;  ///< Counts each sample once, however often the name is in its stack.
  };

  Costs() = default;
  explicit Costs(const CallTree& tree);

  /// Throws Error if units differ.
  void add(const Costs& other);
  /// The rows by falling `self`, then falling `total`, then name.
  [[nodiscard]] std::vector<Index> ranked() const;

  NameTable names;
  std::vector<Row> rows;
  double sum = 0;
  std::string_view unit;
};

}  // namespace symbolicate
