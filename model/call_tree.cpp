#include "model/call_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

FunctionKey key_by(CallTree::Naming naming, FunctionKey key) {
  if (naming == CallTree::Naming::library) {
    const char* const none = key.kind == NameKind::javascript ? "(JavaScript)" : "(no library)";
    return {.name = key.library.empty() ? none : key.library, .kind = NameKind::native};
  }
  return naming == CallTree::Naming::bare_name ? FunctionKey{.name = key.name, .kind = key.kind}
                                               : key;
}

/// CPU time falls back on sampled time, so those two go together.
bool can_be_added(const Metric& a, const Metric& b) {
  const auto is_time = [](const Metric& it) {
    return it.name == derived_metric::time || it.name == derived_metric::cpu;
  };
  return a.unit == b.unit && (a.name == b.name || (is_time(a) && is_time(b)));
}

void adopt_metric(Metric& metric, const Metric& other) {
  if (metric.name.empty()) {
    metric = other;
  } else if (!other.name.empty() && !can_be_added(metric, other)) {
    const bool units_tell = metric.unit != other.unit;
    throw Error("it is weighed in " + (units_tell ? other.unit : other.name) +
                ", and the profiles before it in " + (units_tell ? metric.unit : metric.name));
  }
}

std::vector<Index> first_indices(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

Index NameTable::add(std::string_view name, NameKind kind, std::string_view library,
                     std::string_view script) {
  const Row row{texts_.intern(name), texts_.intern(library), texts_.intern(script), kind};
  return intern_row(rows_, finder_, row, hash_of(row.name, row.library, row.script));
}

CallTree::CallTree() { nodes_.push_back({no_index, names_.add("all", NameKind::group)}); }

CallTree::CallTree(const Profile& profile, std::string_view metric, Naming naming) : CallTree() {
  Weigher weigher(profile, metric);
  metric_ = weigher.metric();
  SparseMap<FunctionIndex, Index> name_of_function;
  const auto name_of = [&](const FrameRow& frame) {
    const Index* const known = frame.function ? name_of_function.find(frame.function) : nullptr;
    const Index name =
        known != nullptr ? *known : names_.add(key_by(naming, key_of(profile, frame)));
    return frame.function ? name_of_function[frame.function] = name : name;
  };
  SparseMap<StackIndex, Index> node_of_stack;
  std::vector<StackIndex> new_stacks;
  for (const Thread& thread : profile.threads) {
    const Weigher::Weights weights = weigher.self_weights(thread);
    if (weights.empty()) {
      continue;
    }
    const std::string_view process = process_label(profile.processes[thread.process]);
    const Index process_node = child(0, names_.add(process, NameKind::group));
    const Index thread_node = child(process_node, names_.add(thread.name, NameKind::group));
    const StackTable& table = profile.stacks_of(thread);
    node_of_stack.clear();
    for (auto [stack, weight] : weights) {
      for (; stack && node_of_stack.find(stack) == nullptr; stack = table.stacks[stack].prefix) {
        new_stacks.push_back(stack);
      }
      Index node = stack ? node_of_stack[stack] : thread_node;
      for (; !new_stacks.empty(); new_stacks.pop_back()) {
        node = child(node, name_of(table.frame_of(new_stacks.back())));
        node_of_stack[new_stacks.back()] = node;
      }
      nodes_[node].self += weight;
    }
  }
}

Index CallTree::child(Index parent, Index name) {
  const auto fresh = static_cast<Index>(nodes_.size());
  const Index index = finder_.find_or_add(hash_of(parent, name), fresh, [&](Index node) {
    return nodes_[node].parent == parent && nodes_[node].name == name;
  });
  if (index == fresh) {
    nodes_.push_back({parent, name});
  }
  return index;
}

void CallTree::add(const CallTree& other, double scale, double Node::* into, Threads threads) {
  adopt_metric(metric_, other.metric_);
  std::vector<Index> names(other.names_.size());
  for (Index name = 0; name < names.size(); ++name) {
    names[name] = names_.add(other.names_, name);
  }
  std::vector<Index> nodes(other.nodes_.size());
  for (std::size_t row = 1; row < nodes.size(); ++row) {
    const Node& node = other.nodes_[row];
    Index name = names[node.name];
    if (threads == Threads::joined && (node.parent == 0 || other.nodes_[node.parent].parent == 0)) {
      name = names_.add(node.parent == 0 ? "all processes" : "all threads", NameKind::group);
    }
    nodes[row] = child(nodes[node.parent], name);
    nodes_[nodes[row]].*into += node.self * scale;
  }
}

std::vector<CallTree::Visit> CallTree::depth_first() const {
  std::vector<Index> sizes(nodes_.size(), 1);
  for (std::size_t node = nodes_.size(); node-- > 1;) {
    sizes[nodes_[node].parent] += sizes[node];
  }
  // In this order a node comes after its parent, and after the siblings that go before it.
  std::vector<Index> order = first_indices(nodes_.size());
  std::sort(order.begin() + 1, order.end(), [&](Index a, Index b) {
    const auto place = [&](const Node& node) {
      return std::tuple(node.parent, names_[node.name], node.name);
    };
    return place(nodes_[a]) < place(nodes_[b]);
  });
  std::vector<Visit> visits(nodes_.size(), Visit{0, 0});
  std::vector<Index> depths(nodes_.size(), 0);
  std::vector<Index> next_place(nodes_.size(), 1);
  for (auto node = order.begin() + 1; node != order.end(); ++node) {
    const Index parent = nodes_[*node].parent;
    const Index place = std::exchange(next_place[parent], next_place[parent] + sizes[*node]);
    next_place[*node] = place + 1;
    depths[*node] = depths[parent] + 1;
    visits[place] = {*node, depths[*node]};
  }
  return visits;
}

Costs::Costs(const CallTree& tree) : metric(tree.metric()) {
  const auto& nodes = tree.nodes();
  std::vector<double> totals(nodes.size());
  std::vector<Index> sizes(nodes.size(), 1);
  for (std::size_t node = nodes.size(); node-- > 1;) {
    totals[node] += nodes[node].self;
    totals[nodes[node].parent] += totals[node];
    sizes[nodes[node].parent] += sizes[node];
  }
  sum = totals.front();
  struct Seen {
    Index row = no_index;
    std::size_t until = 0;  ///< The place in the walk at which its outermost call ends.
  };
  std::vector<Seen> seen(tree.names().size());
  const std::vector<CallTree::Visit> visits = tree.depth_first();
  for (std::size_t place = 0; place < visits.size(); ++place) {
    const auto [node, depth] = visits[place];
    if (depth < CallTree::first_frame_depth) {
      continue;
    }
    Seen& name = seen[nodes[node].name];
    if (name.row == no_index) {
      name.row = names.add(tree.names(), nodes[node].name);
      rows.emplace_back();
    }
    rows[name.row].self += nodes[node].self;
    if (place >= name.until) {
      rows[name.row].total += totals[node];
      name.until = place + sizes[node];
    }
  }
}

void Costs::add(const Costs& other) {
  adopt_metric(metric, other.metric);
  for (Index name = 0; name < other.names.size(); ++name) {
    const Index row = names.add(other.names, name);
    rows.resize(names.size());
    rows[row].self += other.rows[name].self;
    rows[row].total += other.rows[name].total;
  }
  sum += other.sum;
}

std::vector<Index> Costs::ranked() const {
  std::vector<Index> order = first_indices(rows.size());
  std::ranges::sort(order, {}, [&](Index row) {
    return std::tuple(-rows[row].self, -rows[row].total, names[row], names.library(row),
                      names.script(row));
  });
  return order;
}

}  // namespace symbolicate
