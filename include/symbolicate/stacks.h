#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "symbolicate/symbolicator.h"

namespace symbolicate {

/// `modules`, `coverage` and `errors` are as for profiles, with each printed frame counted once.
struct StacksReport : Report {
  std::uint64_t frames = 0;
  std::uint64_t named = 0;
  std::uint64_t unverified = 0;  ///< Of `named`: by a file that only its name ties to the frame.
};

/// Names the stack frames in a log: those of the sanitizers, Firefox, glibc, Android and Chromium.
/// It looks for each module once, so use one for each log, from one thread at a time.
class SYMBOLICATE_API StackNamer {
 public:
  explicit StackNamer(const Symbolicator& symbolicator);

  /// `lines`, with functions, files and lines in its frames, and all other bytes as they were. Pass
  /// whole lines, as many at a time as there are. A failure costs only names: see `report`.
  [[nodiscard]] std::string name(std::string_view lines);
  /// Gives `write` all of a file, or of standard input for "-", with each line named as it arrives.
  void copy(const std::string& path, const std::function<void(std::string_view)>& write);
  [[nodiscard]] StacksReport report() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace symbolicate
