#include "formats/profiles/perf_data/stacks.h"

#include <array>
#include <utility>

#include "base/bytes/fields.h"

namespace symbolicate::perf_data {
namespace {

// Entries of a call chain that are no addresses, and say whose the next ones are.
constexpr auto lowest_context_mark = static_cast<std::uint64_t>(-4095);
constexpr auto kernel_mark = static_cast<std::uint64_t>(-128);
constexpr auto user_mark = static_cast<std::uint64_t>(-512);
constexpr auto deferred_mark = static_cast<std::uint64_t>(-640);

}  // namespace

StackIndex Stacks::of(const Record& record, const SampleRecord& sample, ProcessIndex process) {
  if (!sample.calls.empty() || !sample.registers.empty()) {
    return make(record, sample, process);
  }
  const std::array<std::uint64_t, 4> head{process.row(), tracker_.version(process), record.misc,
                                          sample.address.value_or(no_address)};
  key_.assign(reinterpret_cast<const char*>(head.data()), sizeof head).append(sample.call_chain);
  return recent_.find_or_make(key_, [&] { return make(record, sample, process); });
}

StackIndex Stacks::make(const Record& record, const SampleRecord& sample, ProcessIndex process) {
  process_ = process;
  frames_.clear();
  user_frames_ = 0;
  const Context context = record.is_of_kernel()  ? Context::kernel
                          : record.is_of_guest() ? Context::other_machine
                                                 : Context::user;
  if (sample.address) {
    add_frame(context, *sample.address, false);
  }
  add_call_chain(sample, context);
  if (user_frames_ <= 1 && !sample.calls.empty()) {
    for (Fields calls(sample.calls); !calls.at_end(); calls.bytes(16)) {
      add_frame(Context::user, calls.u64(), false);  // The call itself, not where it returns to.
    }
  } else if (user_frames_ <= 1 && !sample.registers.empty() &&
             survey_.attributes[sample.attribute].has(Field::stack)) {
    unwinding_.add_frames(sample, process, user_frames_ == 1, frames_);
  }
  if (survey_.is_simpleperf) {
    java_.tidy(frames_);
  }
  return intern();
}

void Stacks::add_frame(Context context, std::uint64_t address, bool is_caller) {
  if (context != Context::other_machine) {
    const bool is_user = context == Context::user;
    user_frames_ += is_user ? 1 : 0;
    frames_.push_back(
        tracker_.frame(process_, {.address = address,
                                  .is_caller = is_caller,
                                  .mode = is_user ? event::Mode::user : event::Mode::kernel}));
  } else if (const FrameIndex guest = tracker_.label("[guest or hypervisor]");
             frames_.empty() || frames_.back() != guest) {
    frames_.push_back(guest);
  }
}

void Stacks::add_call_chain(const SampleRecord& sample, Context leaf_context) {
  Context context = leaf_context;
  bool is_first = true;
  bool follows_mark = true;
  for (Fields chain(sample.call_chain); !chain.at_end();) {
    const std::uint64_t entry = chain.u64();
    if (entry == deferred_mark) {
      frames_.push_back(tracker_.label("[deferred stack not read]"));
      return;
    }
    if (entry >= lowest_context_mark) {
      context = entry == user_mark     ? Context::user
                : entry == kernel_mark ? Context::kernel
                                       : Context::other_machine;
      follows_mark = true;
      continue;
    }
    // The first after a mark is where that code was interrupted. simpleperf has moved the others
    // into their calls already.
    const bool is_caller = !std::exchange(follows_mark, false) && !survey_.is_simpleperf;
    const bool repeats_leaf = std::exchange(is_first, false) && sample.address &&
                              context == leaf_context &&
                              (entry == *sample.address || !survey_.is_simpleperf);
    if (!repeats_leaf) {
      add_frame(context, entry, is_caller);
    }
  }
}

StackIndex Stacks::intern() {
  StackIndex stack;
  std::size_t depth = 0;
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame, ++depth) {
    if (depth == last_.size() || last_[depth].first != *frame) {
      last_.resize(depth);
      last_.emplace_back(*frame, recording_.stack(stack, *frame));
    }
    stack = last_[depth].second;
  }
  return stack;
}

}  // namespace symbolicate::perf_data
