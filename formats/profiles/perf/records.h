#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/profiles/perf/header.h"
#include "formats/profiles/perf/lines.h"
#include "model/tracker/tracker.h"

namespace symbolicate::perf {

/// Gives the tracker what headers and "PERF_RECORD_" lines say of tasks and mappings.
class Records {
 public:
  explicit Records(Tracker& tracker) : tracker_(tracker) {}

  /// Takes in what follows "PERF_RECORD_". False if it is of a kind that we use, and damaged.
  bool add(std::string_view record);
  /// The thread of a sample, which is named after its latest command.
  ThreadIndex thread_of(const Header& header);

  /// The one module of this library's path and build id.
  ModuleIndex module_of(Library library);
  /// What a process last mapped from this path, if anything.
  ModuleIndex mapped_module(ProcessIndex process, std::string_view path);
  /// The module whose mapped code has this file offset, if only one's has. Ask after the last
  /// `add`.
  ModuleIndex module_with_offset(std::uint64_t file_offset);
  [[nodiscard]] std::uint64_t lost_events() const { return lost_events_; }

 private:
  struct MappedCode {
    ModuleIndex module;
    std::uint64_t file_offset;
    std::uint64_t size;

    auto operator<=>(const MappedCode&) const = default;
  };
  /// The modules whose code lies at some file offsets: how many, and the sum of their indices.
  struct Holders {
    std::int64_t count = 0;
    std::int64_t sum = 0;
  };

  bool add_mapping(std::string_view text);
  bool add_command(std::string_view text);
  bool add_fork(std::string_view text);
  void index_offsets();

  Tracker& tracker_;
  std::map<std::pair<std::string, std::string>, ModuleIndex> modules_;
  StringTable paths_;
  std::map<std::pair<ProcessIndex, Index>, ModuleIndex> by_path_;
  std::map<ProcessIndex, ProcessIndex> parents_;
  std::vector<MappedCode> code_;
  std::map<std::uint64_t, Holders> holders_;  ///< Each holds up to the next offset.
  StringTable commands_;
  std::uint64_t lost_events_ = 0;
};

}  // namespace symbolicate::perf
