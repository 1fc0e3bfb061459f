#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/profiles/perf/lines.h"
#include "model/address_map.h"
#include "model/recording.h"

namespace symbolicate::perf {

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t file_offset = 0;
  std::string build_id{};
  std::string path{};
};

/// Follows the processes and threads of a recording, and what they have mapped.
class Tasks {
 public:
  explicit Tasks(Recording& recording) : recording_(recording) {}

  /// Takes in a "PERF_RECORD_" line. False if it is of a kind that we use, and damaged.
  bool add_record(std::string_view record);
  /// The thread of a sample, which is named after its latest command.
  ThreadIndex thread_of(const Header& header);

  /// The mapping that holds an absolute address now; else `no_index`.
  [[nodiscard]] Index mapping_at(ProcessIndex process, std::uint64_t address) const;
  /// The latest mapping of a file; else `no_index`.
  [[nodiscard]] Index mapping_of(ProcessIndex process, std::string_view path) const;
  [[nodiscard]] const Mapping& mapping(Index index) const { return mappings_[index]; }
  /// A number that two processes share only while they have the same mappings.
  [[nodiscard]] std::uint64_t layout(ProcessIndex process) const {
    return spaces_[process]->layout;
  }
  [[nodiscard]] std::uint64_t lost_events() const { return lost_events_; }

 private:
  struct Space {
    AddressMap by_address{};
    std::map<std::string, Index, std::less<>> by_path{};
    std::uint64_t layout = 0;
  };

  ProcessIndex start_process(std::int64_t pid, std::shared_ptr<Space> space);
  ProcessIndex process_of(std::int64_t pid);
  ThreadIndex thread_of(TaskId id);
  void name(TaskId id, ThreadIndex thread, std::string_view command);
  bool add_mapping(std::string_view text);
  bool add_command(std::string_view text);
  bool add_fork(std::string_view text);

  Recording& recording_;
  std::unordered_map<std::int64_t, ProcessIndex> processes_;
  std::unordered_map<std::int64_t, ThreadIndex> threads_;
  IndexedVector<ProcessIndex, std::int64_t> pids_;
  /// By process. A fork shares its parent's until either maps something.
  IndexedVector<ProcessIndex, std::shared_ptr<Space>> spaces_;
  std::vector<Mapping> mappings_;
  std::uint64_t lost_events_ = 0;
};

}  // namespace symbolicate::perf
