#include "model/call_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// CPU time falls back on sampled time, so those two go together.
bool can_be_added(const Metric& a, const Metric& b) {
  const auto is_time = [](const Metric& it) {
    return it.name == derived_metric::time || it.name == derived_metric::cpu;
  };
  return a.unit == b.unit && (a.name == b.name || (is_time(a) && is_time(b)));
}

std::vector<Index> first_indices(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

void adopt_metric(Metric& metric, const Metric& other) {
  if (metric.name.empty()) {
    metric = other;
  } else if (!other.name.empty() && !can_be_added(metric, other)) {
    const bool units_tell = metric.unit != other.unit;
    throw Error("it is weighed in " + (units_tell ? other.unit : other.name) +
                ", and the profiles before it in " + (units_tell ? metric.unit : metric.name));
  }
}

Index NameTable::add(const Entry& entry) {
  const Row row{texts_.intern(entry.name), texts_.intern(entry.library),
                texts_.intern(entry.script), entry.kind, entry.line};
  return intern_row(rows_, finder_, row, hash_of(row.name, row.library, row.script, row.line));
}

CallTree::CallTree() { nodes_.push_back({no_index, names_.add("all", NameKind::group)}); }

CallTree::CallTree(const Profile& profile, std::string_view metric, Naming naming) : CallTree() {
  Weigher weigher(profile, metric);
  metric_ = weigher.metric();
  CallTreeBuilder builder(profile, naming, *this);
  for (const Thread& thread : profile.threads) {
    for (const auto& [stack, weight] : weigher.self_weights(thread)) {
      const Index leaf = builder.node_of(thread, stack);
      nodes_[leaf].self += weight;
    }
  }
}

void CallTree::adopt(const Metric& metric) { adopt_metric(metric_, metric); }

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

std::vector<Index> CallTree::add_paths(const CallTree& other) {
  adopt(other.metric_);
  std::vector<Index> names(other.names_.size());
  for (Index name = 0; name < names.size(); ++name) {
    names[name] = names_.add(other.names_, name);
  }
  std::vector<Index> places(other.nodes_.size());
  for (std::size_t row = 1; row < places.size(); ++row) {
    places[row] = child(places[other.nodes_[row].parent], names[other.nodes_[row].name]);
  }
  return places;
}

void CallTree::add(const CallTree& other, double scale, double Node::* into) {
  const std::vector<Index> places = add_paths(other);
  for (std::size_t row = 1; row < places.size(); ++row) {
    nodes_[places[row]].*into += other.nodes_[row].self * scale;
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
                      names.script(row), names.entry(row).line);
  });
  return order;
}

}  // namespace symbolicate
