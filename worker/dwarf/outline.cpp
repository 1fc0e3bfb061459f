#include "worker/dwarf/outline.h"

#include <algorithm>

namespace symbolicate::worker {
namespace {

using namespace llvm::dwarf;

/// Where the entry after `entry`'s last child is, if it says so.
std::optional<std::uint64_t> sibling_of(const Entry& entry) {
  const auto sibling = toRelativeReference(entry.die().find(DW_AT_sibling));
  const std::uint64_t offset = entry.unit->getOffset() + sibling.value_or(0);
  return offset >= entry.end ? std::optional(offset) : std::nullopt;
}

void for_each_child(const Entry& parent, const auto& use) {
  std::size_t depth = parent.info.hasChildren() ? 1 : 0;
  for (std::uint64_t offset = parent.end; depth > 0;) {
    const auto entry = Entry::read(*parent.unit, offset);
    if (!entry) {
      return;
    }
    offset = entry->end;
    if (entry->tag() == DW_TAG_null) {
      --depth;
      continue;
    }
    if (depth == 1) {
      use(*entry);
    }
    if (entry->info.hasChildren()) {
      const auto sibling = sibling_of(*entry);
      offset = sibling.value_or(offset);
      depth += sibling ? 0U : 1U;
    }
  }
}

}  // namespace

std::vector<Entry> children_of(const Entry& parent) {
  std::vector<Entry> children;
  for_each_child(parent, [&](const Entry& child) { children.push_back(child); });
  return children;
}

const std::vector<Entry>& Outline::branches_of(const Entry& parent) {
  const auto [known, fresh] = branches_.try_emplace({parent.unit, parent.offset()});
  std::vector<Entry>& branches = known->second;
  if (fresh) {
    // A leaf that follows a branch is kept too, since it marks where the branch ends.
    for_each_child(parent, [&](const Entry& child) {
      if (child.info.hasChildren() || (!branches.empty() && branches.back().info.hasChildren())) {
        branches.push_back(child);
      }
    });
  }
  return branches;
}

std::optional<Entry> Outline::scope_of(const Entry& entry) {
  constexpr int max_depth = 256;
  std::optional<Entry> scope;
  auto parent = Entry::root_of(*entry.unit);
  for (int depth = 0; parent && depth < max_depth; ++depth) {
    const std::vector<Entry>& branches = branches_of(*parent);
    const auto next = std::ranges::upper_bound(branches, entry.offset(), {}, &Entry::offset);
    if (next == branches.begin() || next[-1].offset() == entry.offset() ||
        !next[-1].info.hasChildren()) {
      break;
    }
    parent = next[-1];
    scope = parent->tag() == DW_TAG_lexical_block ? scope : parent;
  }
  return scope;
}

}  // namespace symbolicate::worker
