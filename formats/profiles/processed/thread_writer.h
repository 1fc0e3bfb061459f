#pragma once

#include <map>
#include <string_view>

#include "base/bytes/sink.h"
#include "formats/profiles/processed/thread_strings.h"
#include "model/copier.h"

namespace symbolicate::processed {

/// Writes the tables of threads. In version 49 each has its own, so a thread that shares a stack
/// table is given its part of that while it is written.
class ThreadWriter {
 public:
  ThreadWriter(const Profile& profile, std::string_view shown_metric);

  /// Writes members of the thread's object, each with a comma before it.
  void write_tables(const Thread& thread, Sink& out);

 private:
  const Profile& profile_;
  std::string_view shown_metric_;
  ThreadStrings strings_;
  StackTableBuilder own_part_;
  std::map<StackTableIndex, StackCopier> copiers_;  ///< Of the tables that are shared.
};

}  // namespace symbolicate::processed
