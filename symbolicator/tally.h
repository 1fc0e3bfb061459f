#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "model/profile.h"
#include "symbolicator/search.h"

namespace symbolicate {

/// Frames, each counted once for every sample whose stack holds it. Inlined calls add none.
struct FrameCount {
  double all = 0;
  double named = 0;
};

struct FrameCounts {
  IndexedVector<LibraryIndex, FrameCount> by_library;
  FrameCount elsewhere{};  ///< Native frames that are at no address in a library.
};

[[nodiscard]] FrameCounts count_frames(const Profile& profile);

/// Sums what the profiles of a run found in each module. Any number of threads may add to it.
class Tally {
 public:
  /// `asked` and `answered` are rising.
  void add(const ModuleId& module, const Located& located, std::span<const std::uint64_t> asked,
           std::span<const std::uint64_t> answered, FrameCount frames);
  void add_elsewhere(FrameCount frames);

  /// Sets the report's modules and coverage. Its profiles must be there.
  void finish(Report& report) const;

 private:
  struct Module {
    Located located;
    std::vector<std::uint64_t> asked;
    std::vector<std::uint64_t> answered;
    FrameCount frames;
  };

  std::mutex mutex_;
  std::map<std::string, Module> modules_;
  FrameCount elsewhere_;
};

}  // namespace symbolicate
