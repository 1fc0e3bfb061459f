#pragma once

#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "formats/profiles/etl/trace.h"
#include "model/tracker/tracker.h"

namespace symbolicate::etl {

/// Tells a tracker of the images and the JIT code of a trace.
class Modules {
 public:
  /// Maps what was there before the trace began.
  Modules(const Trace& trace, Tracker& tracker);

  /// Maps what the process that `start` begins is never seen to load.
  void map_unannounced(const ProcessSeen& start);
  void add(const ImageSeen& seen);
  void add(const JitMethod& method);

 private:
  void find_unannounced();
  void map_all(const ProcessSeen* start);
  void map(Index index);

  const Trace& trace_;
  Tracker& tracker_;
  /// By the start of their process, or null; in the order in which they are first listed.
  std::unordered_map<const ProcessSeen*, std::vector<Index>> unannounced_;
  /// By path, size, stamp and PDB.
  std::map<std::tuple<Index, std::uint64_t, std::uint64_t, Index>, ModuleIndex> modules_;
  ModuleIndex jit_module_;
};

}  // namespace symbolicate::etl
