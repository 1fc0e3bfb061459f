#include "symbolicator/transforms/prune.h"

#include <re2/re2.h>

#include "base/text.h"
#include "model/copier.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// The patterns are for names without their parameters.
std::string_view up_to_parameters(std::string_view name) {
  for (std::size_t at = name.find('('); at != std::string_view::npos; at = name.find('(', at + 1)) {
    if (!name.substr(at).starts_with("(anonymous namespace)") &&
        !name.substr(0, at).ends_with("operator")) {
      return name.substr(0, at);
    }
  }
  return name;
}

IndexedVector<FunctionIndex, char> find_dropped(const Profile& profile) {
  const RE2 drop(profile.meta.dropped_functions, RE2::Quiet);
  const RE2 keep(profile.meta.kept_functions, RE2::Quiet);
  if (!drop.ok() || !keep.ok()) {
    throw Error("its pattern of frames to drop or keep is bad: " + drop.error() + keep.error());
  }
  IndexedVector<FunctionIndex, char> dropped(profile.functions.size());
  for (const FunctionIndex function : dropped.indices()) {
    const std::string name(up_to_parameters(profile.functions.name_of(function)));
    dropped[function] = RE2::FullMatch(name, drop) && !RE2::FullMatch(name, keep) ? 1 : 0;
  }
  return dropped;
}

}  // namespace

void prune_dropped_functions(Profile& profile) {
  if (profile.meta.dropped_functions.empty()) {
    return;
  }
  const auto dropped = find_dropped(profile);
  if (std::ranges::count(dropped, 1) == 0) {
    return;
  }
  const auto users = threads_by_stack_table(profile);
  for (const StackTableIndex index : users.indices()) {
    const StackTable& table = profile.stack_tables[index];
    struct Fate {
      StackIndex end;
      bool has_own_caller;  ///< A stack that is nothing but dropped functions stays whole.
    };
    IndexedVector<StackIndex, Fate> fates;
    for (const StackIndex stack : table.stacks.indices()) {
      const StackIndex prefix = table.stacks[stack].prefix;
      const FunctionIndex function = table.frame_of(stack).function;
      const bool is_dropped = function && dropped[function] != 0;
      const Fate above = prefix ? fates[prefix] : Fate{prefix, false};
      const bool is_cut = above.end != prefix || (is_dropped && above.has_own_caller);
      fates.push_back(is_cut ? above : Fate{stack, above.has_own_caller || !is_dropped});
    }
    for (const ThreadIndex thread : users[index]) {
      for_each_stack_reference(profile.threads[thread],
                               [&](StackIndex& stack) { stack = fates[stack].end; });
    }
    drop_unused_stacks(profile, index);
  }
}

}  // namespace symbolicate
