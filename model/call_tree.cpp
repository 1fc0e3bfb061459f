#include "model/call_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

using Kind = NameTable::Kind;

std::string_view library_of(const Profile& profile, const Thread& thread, const FrameRow& frame) {
  if (frame.library == no_index) {
    return thread.strings.or_empty(frame.module_name);
  }
  const ModuleId& id = profile.libraries[frame.library].id;
  return id.debug_name.empty() ? id.name : id.debug_name;
}

Kind kind_of(const FrameRow& frame) {
  if (frame.name == no_index) {
    return Kind::address;
  }
  if (frame.kind == FrameKind::label) {
    return Kind::label;
  }
  return frame.kind == FrameKind::native ? Kind::native : Kind::javascript;
}

void adopt_unit(std::string_view& unit, std::string_view other) {
  if (!unit.empty() && !other.empty() && unit != other) {
    throw Error("it is weighed in " + std::string(other) + ", and the profiles before it in " +
                std::string(unit));
  }
  unit = other.empty() ? unit : other;
}

std::vector<Index> first_indices(std::size_t count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

Index NameTable::add(std::string_view name, Kind kind, std::string_view library) {
  const Index index = names_.intern(name);
  if (index == details_.size()) {
    details_.push_back({libraries_.intern(library), kind});
  } else if (details_[index].kind == Kind::group) {
    // A program's main thread is often named like one of its functions.
    details_[index] = {libraries_.intern(library), kind};
  } else if (kind != Kind::group && this->library(index) != library) {
    details_[index].library = libraries_.intern("");
  }
  return index;
}

CallTree::CallTree() { nodes_.push_back({no_index, names_.add("all", Kind::group)}); }

CallTree::CallTree(const Profile& profile, Weighing weighing, Naming naming) : CallTree() {
  const Scales scales(profile, weighing);
  unit_ = scales.unit();
  for (const Thread& thread : profile.threads) {
    add_thread(profile, thread, scales, naming);
  }
}

void CallTree::add_thread(const Profile& profile, const Thread& thread, const Scales& scales,
                          Naming naming) {
  const std::vector<double> weights = scales.self_weights(thread);
  std::vector<bool> is_sampled(thread.stacks.size());
  for (std::size_t row = weights.size(); row-- > 0;) {
    is_sampled[row] = is_sampled[row] || weights[row] != 0;
    if (is_sampled[row] && thread.stacks[row].prefix != no_index) {
      is_sampled[thread.stacks[row].prefix] = true;
    }
  }
  const auto name_of = [&](const FrameRow& frame) {
    const std::string_view library = library_of(profile, thread, frame);
    if (naming == Naming::function) {
      return names_.add(frame_label(profile, thread, frame), kind_of(frame), library);
    }
    const bool is_script = frame.kind == FrameKind::javascript;
    return names_.add(library.empty() ? (is_script ? "(JavaScript)" : "(no library)") : library,
                      Kind::native);
  };
  const auto thread_node = [&] {
    const auto process = process_label(profile.processes[thread.process]);
    const Index parent = child(0, names_.add(process, Kind::group));
    return child(parent, names_.add(thread.name, Kind::group));
  };
  std::vector<Index> names(thread.frames.size(), no_index);
  std::vector<Index> nodes(thread.stacks.size());
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    if (is_sampled[row]) {
      const auto [prefix, frame] = thread.stacks[row];
      if (names[frame] == no_index) {
        names[frame] = name_of(thread.frames[frame]);
      }
      nodes[row] = child(prefix == no_index ? thread_node() : nodes[prefix], names[frame]);
      nodes_[nodes[row]].self += weights[row];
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
  adopt_unit(unit_, other.unit_);
  std::vector<Index> names(other.names_.size());
  for (Index name = 0; name < names.size(); ++name) {
    names[name] = names_.add(other.names_, name);
  }
  std::vector<Index> nodes(other.nodes_.size());
  for (std::size_t row = 1; row < nodes.size(); ++row) {
    const Node& node = other.nodes_[row];
    Index name = names[node.name];
    if (threads == Threads::joined && (node.parent == 0 || other.nodes_[node.parent].parent == 0)) {
      name = names_.add(node.parent == 0 ? "all processes" : "all threads", Kind::group);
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
    return nodes_[a].parent != nodes_[b].parent ? nodes_[a].parent < nodes_[b].parent
                                                : names_[nodes_[a].name] < names_[nodes_[b].name];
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

Costs::Costs(const CallTree& tree) : unit(tree.unit()) {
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
  adopt_unit(unit, other.unit);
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
    return std::tuple(-rows[row].self, -rows[row].total, names[row]);
  });
  return order;
}

}  // namespace symbolicate
