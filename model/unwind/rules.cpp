#include "model/unwind/rules.h"

#include <algorithm>

namespace symbolicate {

bool UnwindRules::is_whole() const {
  const auto has_value = [&](const UnwindValue& value) {
    return std::uint64_t{value.first_operation} + value.operation_count <= operations.size();
  };
  const auto has_register = [&](const SavedRegister& each) {
    return each.number < unwound_register_count && has_value(each.value);
  };
  const auto has_rule = [&](const UnwindRule& rule) {
    return has_value(rule.frame_address) && has_value(rule.return_address) &&
           std::uint64_t{rule.first_saved} + rule.saved_count <= saved.size();
  };
  return std::ranges::all_of(saved, has_register) && std::ranges::all_of(rules, has_rule);
}

}  // namespace symbolicate
