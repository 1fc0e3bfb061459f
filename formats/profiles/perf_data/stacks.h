#pragma once

#include <string>
#include <vector>

#include "formats/profiles/perf_data/java.h"
#include "formats/profiles/perf_data/unwinding.h"
#include "model/tracker/recent_stacks.h"

namespace symbolicate::perf_data {

/// Puts a sample's stack together: from its address, its call chain, the processor's record of
/// calls, or the copy of its stack.
class Stacks {
 public:
  Stacks(Recording& recording, Tracker& tracker, const Survey& survey, Unwinding& unwinding,
         JavaStacks& java)
      : recording_(recording),
        tracker_(tracker),
        survey_(survey),
        unwinding_(unwinding),
        java_(java) {}

  StackIndex of(const Record& record, const SampleRecord& sample, ProcessIndex process);

 private:
  enum class Context : std::uint8_t { user, kernel, other_machine };

  StackIndex make(const Record& record, const SampleRecord& sample, ProcessIndex process);
  void add_frame(Context context, std::uint64_t address, bool is_caller);
  void add_call_chain(const SampleRecord& sample, Context leaf_context);
  StackIndex intern();

  Recording& recording_;
  Tracker& tracker_;
  const Survey& survey_;
  Unwinding& unwinding_;
  JavaStacks& java_;

  RecentStacks<StackIndex> recent_;
  std::string key_;  ///< All that decides a sample's stack.

  ProcessIndex process_;
  std::vector<FrameIndex> frames_;  ///< Innermost first.
  std::size_t user_frames_ = 0;
  /// The last stack, from its root on: the next one usually begins like it.
  std::vector<std::pair<FrameIndex, StackIndex>> last_;
};

}  // namespace symbolicate::perf_data
