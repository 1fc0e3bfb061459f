#include <ranges>
#include <set>
#include <unordered_map>

#include "symbolicator/analyses/diff/comparer.h"

namespace symbolicate {
namespace {

std::set<Index> processes_in(const CallTree& tree, const std::vector<CallTree::Leaves>& runs) {
  std::set<Index> seen, processes;
  for (const CallTree::Leaves& run : runs) {
    for (auto [node, weight] : run) {
      for (; node != 0 && seen.insert(node).second; node = tree.nodes()[node].parent) {
        if (tree.nodes()[node].parent == 0) {
          processes.insert(node);
        }
      }
    }
  }
  return processes;
}

}  // namespace

void Comparer::add_tree_of(std::size_t page, CallTree& tree) const {
  const Pair& pair = pairs_[page];
  const auto& nodes = tree_.nodes();
  // Two builds often differ in their program's name, which would make every frame look new.
  const std::set<Index> before = processes_in(tree_, pair.before->runs);
  const bool is_renamed = std::ranges::none_of(processes_in(tree_, pair.after->runs),
                                               [&](Index it) { return before.contains(it); });
  const auto entry_of = [&](const CallTree::Node& node) {
    NameTable::Entry entry = tree_.names().entry(function_of_name_[node.name]);
    if (is_renamed && entry.kind == NameKind::group) {
      entry.name = node.parent == 0 ? "all processes" : "all threads";
    }
    return entry;
  };
  std::unordered_map<Index, Index> copies{{0, 0}};
  const auto copy_of = [&](Index node) {
    std::vector<Index> uncopied;
    for (; !copies.contains(node); node = nodes[node].parent) {
      uncopied.push_back(node);
    }
    Index copy = copies[node];
    for (const Index own : uncopied | std::views::reverse) {
      copies[own] = copy = tree.child(copy, tree.add_name(entry_of(nodes[own])));
    }
    return copy;
  };
  tree.adopt(tree_.metric());
  for (const auto& [record, field] : {std::pair(pair.after, &CallTree::Node::self),
                                      std::pair(pair.before, &CallTree::Node::baseline)}) {
    for (const CallTree::Leaves& run : record->runs) {
      for (const auto& [node, weight] : run) {
        tree.node(copy_of(node)).*field += weight / static_cast<double>(record->runs.size());
      }
    }
  }
}

}  // namespace symbolicate
