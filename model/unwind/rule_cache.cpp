#include "model/unwind/rule_cache.h"

#include <algorithm>

namespace symbolicate {

const UnwindRules* RuleCache::block_of(std::uint32_t module, std::uint64_t file_offset) {
  const auto [known, fresh] = modules_.try_emplace(module);
  auto& [table, blocks] = known->second;
  if (fresh) {
    table = find_table_(module);
  }
  if (!table) {
    return nullptr;
  }
  const std::uint64_t number = file_offset / UnwindRules::block_size;
  auto block = blocks.find(number);
  if (block == blocks.end()) {
    std::optional<UnwindRules> rules = table->unwind_rules(number);
    if (!rules) {
      return nullptr;
    }
    block = blocks.emplace(number, std::move(*rules)).first;
  }
  return &block->second;
}

RuleCache::Found RuleCache::find(std::uint32_t module, std::uint64_t file_offset) {
  const auto fresh = static_cast<std::uint32_t>(addresses_.size());
  const auto row = finder_.find_or_add(hash_of(module, file_offset), fresh, [&](auto other) {
    return addresses_[other].module == module && addresses_[other].file_offset == file_offset;
  });
  if (row == fresh) {
    Found& found = addresses_.emplace_back(Address{module, file_offset, {}}).found;
    found.block = block_of(module, file_offset);
    if (found.block != nullptr) {
      const auto& rules = found.block->rules;
      const auto rule = std::ranges::upper_bound(rules, file_offset, {}, &UnwindRule::end);
      found.rule = rule != rules.end() && rule->begin <= file_offset ? &*rule : nullptr;
    }
  }
  return addresses_[row].found;
}

}  // namespace symbolicate
