#pragma once

#include <atomic>
#include <optional>

#include "base/thread_budget.h"
#include "formats/profiles/perf_data/side/kallsyms.h"
#include "formats/profiles/reader.h"

namespace symbolicate::perf_data {

/// This machine's list, read on a spare thread in case the recording is of its kernel. A recording
/// tells that only at its end, and the kernel takes as long to print the list as we take to read.
class EarlyKallsyms {
 public:
  explicit EarlyKallsyms(const ReadContext& context);
  EarlyKallsyms(const EarlyKallsyms&) = delete;
  EarlyKallsyms& operator=(const EarlyKallsyms&) = delete;
  ~EarlyKallsyms() { cancel(); }

  void cancel() { is_cancelled_ = true; }
  /// Nothing if it was not read to its end.
  [[nodiscard]] std::optional<Kallsyms> take();

 private:
  std::atomic<bool> is_cancelled_ = false;
  std::optional<Kallsyms> list_;
  ThreadBudget::Task reading_;  ///< Last, so that it ends before the list goes.
};

}  // namespace symbolicate::perf_data
