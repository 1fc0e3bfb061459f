#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "formats/profiles/xperf/dump.h"

namespace symbolicate::io {

enum Stage : std::uint8_t { startup, normal, shutdown };
enum Counter : std::uint8_t { file_read, file_write, net_receive, net_send };

struct Amount {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

struct FileUse {
  Index name = no_index;
  std::uint64_t tid = 0;
  Stage stage = startup;
  bool is_main = false;
  Amount reads{};
  Amount writes{};
};

struct ProcessActivity {
  std::string executable{};
  std::int64_t pid = 0;
  Index parent = no_index;
  std::optional<std::uint64_t> start{};  ///< None if it ran before tracing began.
  bool is_content_process = false;
  bool has_threads = false;
  bool has_main_thread = false;
  Stage stage = startup;
  /// By whether the thread is the main one, stage and counter.
  std::array<std::array<std::array<Amount, 4>, 3>, 2> amounts{};
  std::vector<FileUse> files{};
  RowFinder file_finder{};
};

/// The I/O of every process in a dump. Which of them is the browser shows only at its end.
class Activity {
 public:
  void add(const xperf::Row& row);

  std::vector<ProcessActivity> processes;
  StringTable file_names;
  std::vector<std::uint64_t> window_restored;  ///< The times of that event, on any thread.
  bool has_file_events = false;
  bool has_network_events = false;

 private:
  struct Owner {
    Index process;
    bool is_main;
  };

  Index start_process(const xperf::Row& row);
  void start_thread(const xperf::Row& row);
  void add_marker(const xperf::Row& row);
  void add_file_event(const xperf::Row& row);
  void add_network_event(const xperf::Row& row);

  std::unordered_map<std::int64_t, Index> live_processes_;
  std::unordered_map<std::uint64_t, Owner> live_threads_;
  StringTable connections_;
  /// By connection: the thread of its first event, and that thread's process then.
  std::vector<std::pair<std::uint64_t, Index>> connection_owners_;
};

}  // namespace symbolicate::io
