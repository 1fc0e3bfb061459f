#pragma once

#include <span>
#include <vector>

#include "model/unwind/rules.h"
#include "worker/ranges.h"

namespace symbolicate::worker {

/// Collects rules by module-relative address. Where they overlap, the last one holds.
struct RuleList {
  struct Entry {
    Range range;
    UnwindRule rule;
  };

  void add(Range range, UnwindRule rule, std::span<const SavedRegister> its_saved = {}) {
    rule.first_saved = static_cast<std::uint32_t>(saved.size());
    rule.saved_count = static_cast<std::uint32_t>(its_saved.size());
    saved.insert(saved.end(), its_saved.begin(), its_saved.end());
    entries.push_back({range, rule});
  }

  std::vector<Entry> entries;
  std::vector<SavedRegister> saved;
  std::vector<UnwindOperation> operations;
};

}  // namespace symbolicate::worker
