#include "model/address_map.h"

#include <random>
#include <utility>

namespace symbolicate {

/// Of a treap: a search tree by `start`, which random priorities keep shallow.
struct AddressMap::Node {
  using Tree = std::shared_ptr<Node>;

  std::uint64_t start;
  Index value;  ///< Holds up to the next node's start.
  std::uint32_t priority;
  Tree lower{};
  Tree higher{};

  static Tree leaf(std::uint64_t start, Index value) {
    thread_local std::minstd_rand chance(std::random_device{}());
    return std::make_shared<Node>(Node{start, value, static_cast<std::uint32_t>(chance())});
  }

  /// A root that may be changed, since no other map has it.
  static Tree unshared(Tree tree) {
    return tree.use_count() > 1 ? std::make_shared<Node>(*tree) : std::move(tree);
  }

  /// The nodes for whose start `is_low` holds, and the others.
  template <typename IsLow>
  static std::pair<Tree, Tree> split(Tree tree, const IsLow& is_low) {
    if (!tree) {
      return {};
    }
    tree = unshared(std::move(tree));
    if (is_low(tree->start)) {
      auto [low, high] = split(std::move(tree->higher), is_low);
      tree->higher = std::move(low);
      return {std::move(tree), std::move(high)};
    }
    auto [low, high] = split(std::move(tree->lower), is_low);
    tree->lower = std::move(high);
    return {std::move(low), std::move(tree)};
  }

  static Tree join(Tree low, Tree high) {
    if (!low || !high) {
      return low ? std::move(low) : std::move(high);
    }
    if (low->priority > high->priority) {
      low = unshared(std::move(low));
      low->higher = join(std::move(low->higher), std::move(high));
      return low;
    }
    high = unshared(std::move(high));
    high->lower = join(std::move(low), std::move(high->lower));
    return high;
  }
};

void AddressMap::assign(std::uint64_t start, std::uint64_t end, Index value) {
  if (start >= end) {
    return;
  }
  auto range = Node::join(Node::leaf(start, value), Node::leaf(end, find(end)));
  auto [before, rest] = Node::split(std::move(root_), [&](std::uint64_t at) { return at < start; });
  auto after = Node::split(std::move(rest), [&](std::uint64_t at) { return at <= end; }).second;
  root_ = Node::join(Node::join(std::move(before), std::move(range)), std::move(after));
}

Index AddressMap::find(std::uint64_t address) const {
  Index value = no_index;
  for (const Node* node = root_.get(); node != nullptr;) {
    const bool holds = node->start <= address;
    value = holds ? node->value : value;
    node = holds ? node->higher.get() : node->lower.get();
  }
  return value;
}

}  // namespace symbolicate
