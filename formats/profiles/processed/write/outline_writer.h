#pragma once

#include <functional>
#include <string>

#include "base/bytes/sink.h"
#include "model/profile.h"

namespace symbolicate::processed {

/// Writes all of a profile but the tables of its threads.
class OutlineWriter {
 public:
  OutlineWriter(const Profile& profile, unsigned version);

  /// Opens the root object, and leaves it open.
  void write_all_but_threads(Sink& out) const;
  /// Writes the array of threads. `write_tables` adds members to each, with a comma before each.
  void write_threads(Sink& out, const std::function<void(const Thread&)>& write_tables) const;

 private:
  void write_counters(Sink& out) const;
  void write_overheads(Sink& out) const;

  const Profile& profile_;
  unsigned version_;
  IndexedVector<ProcessIndex, std::string> pids_;
  /// The viewer hangs a process's graphs on its main thread, else on any; none if it has none.
  IndexedVector<ProcessIndex, ThreadIndex> main_threads_;
};

}  // namespace symbolicate::processed
