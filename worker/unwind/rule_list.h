#pragma once

#include <span>
#include <vector>

#include "model/unwind/rules.h"
#include "worker/ranges.h"

namespace symbolicate::worker {

inline constexpr std::uint8_t x86_64_stack_pointer = 7;
inline constexpr std::uint8_t arm64_link_register = 30;
inline constexpr std::uint8_t arm64_stack_pointer = 31;

constexpr UnwindValue in_register(std::uint8_t number, std::int32_t offset = 0) {
  return {.from = UnwindValue::From::base_register, .base_register = number, .offset = offset};
}

constexpr UnwindValue on_stack(std::uint8_t stack_pointer, std::int32_t offset) {
  UnwindValue value = in_register(stack_pointer, offset);
  value.in_memory = true;
  return value;
}

/// For a function that has put so many bytes below its return address.
constexpr UnwindRule x86_64_rule(std::int32_t frame_size) {
  return {.frame_address = in_register(x86_64_stack_pointer, frame_size + 8),
          .return_address = on_stack(x86_64_stack_pointer, frame_size)};
}

inline constexpr UnwindRule outermost_rule{};
/// For code whose caller cannot be found, not even by the frame pointer.
inline constexpr UnwindRule unusable_rule{
    .return_address = {.from = UnwindValue::From::frame_address}};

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
