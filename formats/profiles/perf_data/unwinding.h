#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/profiles/perf_data/file/sample.h"
#include "formats/profiles/perf_data/modules.h"
#include "model/unwind/unwinder.h"

namespace symbolicate::perf_data {

/// Follows the stacks that `--call-graph dwarf` copies, and counts those that end too soon.
class Unwinding {
 public:
  /// `finder` may be null.
  Unwinding(Tracker& tracker, const Survey& survey, const Modules& modules,
            const FileFinder* finder);

  /// Appends the program's frames, innermost first, and a root that says why if they are not all.
  /// `has_leaf` says that `frames` has the first already.
  void add_frames(const SampleRecord& sample, ProcessIndex process, bool has_leaf,
                  std::vector<FrameIndex>& frames);
  /// Whether a caller's site in a call chain is the trampoline to which a signal handler returns.
  /// No call precedes that address, so it must not be nudged. The frames after it are true callers:
  /// a chain of frame pointers skips the function that was interrupted.
  [[nodiscard]] bool is_signal_return(const Site& site);
  void add_warnings(Recording& recording) const;

 private:
  [[nodiscard]] std::optional<StackCopy::Arch> arch_of(const SampleRecord& sample) const;
  [[nodiscard]] CodePlace locate(ProcessIndex process, std::uint64_t address) const;

  Tracker& tracker_;
  const Survey& survey_;
  const Modules& modules_;
  Unwinder unwinder_;
  std::vector<UnwoundFrame> unwound_;

  std::uint64_t stacks_ = 0;
  std::uint64_t of_other_processors_ = 0;
  std::map<UnwindEnd, std::uint64_t> ends_;
  std::map<ModuleIndex, std::uint64_t> missing_binaries_;  ///< And the stacks that each ended.
};

}  // namespace symbolicate::perf_data
