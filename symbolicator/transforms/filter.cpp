#include "symbolicator/transforms/filter.h"

#include <algorithm>
#include <optional>
#include <span>

#include "model/copier.h"
#include "model/function_key.h"
#include "model/weigher.h"
#include "symbolicator/transforms/cut.h"
#include "symbolicator/transforms/idle.h"
#include "symbolicator/transforms/restack.h"

namespace symbolicate {
namespace {

std::vector<Pattern> compile_all(const std::string& what, const std::vector<std::string>& texts) {
  std::vector<Pattern> patterns;
  patterns.reserve(texts.size());
  for (const std::string& text : texts) {
    patterns.push_back(compile_pattern(what, text));
  }
  return patterns;
}

/// Matches frames by their name as it was recorded, or as the analyses show it.
class FrameMatcher {
 public:
  FrameMatcher(const Profile& profile, std::span<const Pattern> patterns)
      : profile_(profile), patterns_(patterns), known_(profile.functions.size()) {}

  bool operator()(const FrameRow& frame) {
    if (patterns_.empty() || !frame.function) {
      return !patterns_.empty() && matches(frame_label(profile_, frame));
    }
    std::optional<bool>& known = known_[frame.function];
    if (!known) {
      const std::string_view name = profile_.functions.name_of(frame.function);
      const std::string shown = key_of(profile_, frame).name;
      known = matches(name) || (shown != name && matches(shown));
    }
    return *known;
  }

  /// By stack row: whether any of its frames matches.
  std::vector<bool> stacks_of(const StackTable& table) {
    std::vector<bool> frames, stacks;
    for (const FrameRow& frame : table.frames) {
      frames.push_back((*this)(frame));
    }
    for (const auto& [prefix, frame] : table.stacks) {
      stacks.push_back(frames[frame.row()] || (prefix && stacks[prefix.row()]));
    }
    return stacks;
  }

 private:
  [[nodiscard]] bool matches(std::string_view name) const {
    return std::ranges::any_of(patterns_, [&](const Pattern& it) { return it(name); });
  }

  const Profile& profile_;
  std::span<const Pattern> patterns_;
  IndexedVector<FunctionIndex, std::optional<bool>> known_;
};

template <typename KeepStack>
void keep_allocations(Thread& thread, KeepStack keep) {
  for (auto* allocations : {&thread.js_allocations, &thread.native_allocations}) {
    // What frees memory must stay, or the memory would seem retained.
    std::erase_if(*allocations,
                  [&](const Allocation& it) { return it.bytes >= 0 && !keep(it.stack); });
  }
}

void drop_empty_threads(Profile& profile) {
  const auto is_empty = [](const Thread& thread) {
    return thread.samples.size() == 0 && thread.markers.empty() && thread.js_allocations.empty() &&
           thread.native_allocations.empty();
  };
  // No format that we write does without a thread.
  const bool are_all_empty = std::ranges::all_of(profile.threads, is_empty);
  const auto first = profile.threads.begin() + (are_all_empty && !profile.threads.empty() ? 1 : 0);
  profile.threads.erase(std::remove_if(first, profile.threads.end(), is_empty),
                        profile.threads.end());
  drop_counters_without_threads(profile);
}

}  // namespace

bool filters_stacks(const Selection& selection) {
  return !selection.focus.empty() || !selection.ignore.empty() || !selection.hide.empty() ||
         selection.no_inline || selection.collapse_recursion || selection.js_only ||
         selection.no_idle;
}

StackFilter::StackFilter(const Selection& selection)
    : selection_(selection),
      focus_(compile_all("focus", selection.focus)),
      ignore_(compile_all("ignore", selection.ignore)),
      hide_(compile_all("hide", selection.hide)) {}

void StackFilter::apply(Profile& profile, std::vector<Warning>& warnings) const {
  if (!filters_stacks(selection_)) {
    return;
  }
  const bool had_samples = sample_count(profile) != 0;
  settle_cpu_times(profile);
  if (!focus_.empty() || !ignore_.empty() || selection_.no_idle) {
    drop_samples(profile);
  }
  if (!hide_.empty() || selection_.no_inline || selection_.collapse_recursion ||
      selection_.js_only) {
    drop_frames(profile);
  }
  if (selection_.no_idle) {
    drop_empty_threads(profile);
  }
  for (const StackTableIndex table : profile.stack_tables.indices()) {
    drop_unused_stacks(profile, table);
  }
  profile.meta.samples_idle_threads = false;
  if (had_samples && sample_count(profile) == 0) {
    warnings.push_back({"nothing-selected", "the filters leave none of its samples"});
  }
}

void StackFilter::drop_samples(Profile& profile) const {
  const auto idle = selection_.no_idle ? std::optional<IdleTest>(profile) : std::nullopt;
  FrameMatcher is_ignored(profile, ignore_);
  std::vector<FrameMatcher> focuses;
  focuses.reserve(focus_.size());
  for (const Pattern& pattern : focus_) {
    focuses.emplace_back(profile, std::span(&pattern, 1));
  }
  const auto users = threads_by_stack_table(profile);
  for (const StackTableIndex table : users.indices()) {
    std::vector<bool> is_kept = is_ignored.stacks_of(profile.stack_tables[table]);
    is_kept.flip();
    for (FrameMatcher& focus : focuses) {
      const std::vector<bool> has_it = focus.stacks_of(profile.stack_tables[table]);
      std::transform(is_kept.begin(), is_kept.end(), has_it.begin(), is_kept.begin(),
                     std::logical_and());
    }
    const auto keep = [&](StackIndex stack) -> bool {
      return stack ? is_kept[stack.row()] : focus_.empty();
    };
    for (const ThreadIndex index : users[table]) {
      Thread& thread = profile.threads[index];
      thread.samples.keep_if([&](std::size_t row) {
        return keep(thread.samples.stack[row]) && !(idle && idle->is_idle_sample(thread, row));
      });
      keep_allocations(thread, keep);
    }
  }
}

void StackFilter::drop_frames(Profile& profile) const {
  FrameMatcher is_hidden(profile, hide_);
  const auto keep_frame = [&](const FrameRow& frame) {
    const bool is_script =
        frame.function && profile.functions[frame.function].kind == FunctionKind::javascript;
    return !is_hidden(frame) && !(selection_.no_inline && frame.inline_depth > 0) &&
           (is_script || !selection_.js_only);
  };
  const auto users = threads_by_stack_table(profile);
  for (const StackTableIndex table : users.indices()) {
    const auto places =
        restack(profile.stack_tables[table], keep_frame, selection_.collapse_recursion);
    const auto keep = [&](StackIndex stack) { return !stack || places[stack]; };
    for (const ThreadIndex index : users[table]) {
      Thread& thread = profile.threads[index];
      thread.samples.keep_if([&](std::size_t row) { return keep(thread.samples.stack[row]); });
      keep_allocations(thread, keep);
      for_each_stack_reference(thread, [&](StackIndex& stack) { stack = places[stack]; });
    }
  }
}

}  // namespace symbolicate
