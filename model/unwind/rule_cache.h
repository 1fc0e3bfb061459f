#pragma once

#include <unordered_map>

#include "base/interner.h"
#include "model/unwind/unwinder.h"

namespace symbolicate {

/// Asks for each block of a binary's rules once, and searches it once for each address.
class RuleCache {
 public:
  struct Found {
    const UnwindRules* block = nullptr;  ///< Null if the binary is missing or damaged.
    const UnwindRule* rule = nullptr;    ///< Null if no table covers the address.
  };

  explicit RuleCache(Unwinder::FindTable find_table) : find_table_(std::move(find_table)) {}

  [[nodiscard]] Found find(std::uint32_t module, std::uint64_t file_offset);

 private:
  struct Module {
    std::shared_ptr<const UnwindTable> table;
    std::unordered_map<std::uint64_t, UnwindRules> blocks;
  };
  struct Address {
    std::uint32_t module;
    std::uint64_t file_offset;
    Found found;
  };

  const UnwindRules* block_of(std::uint32_t module, std::uint64_t file_offset);

  Unwinder::FindTable find_table_;
  std::unordered_map<std::uint32_t, Module> modules_;
  std::vector<Address> addresses_;
  RowFinder finder_;
};

}  // namespace symbolicate
