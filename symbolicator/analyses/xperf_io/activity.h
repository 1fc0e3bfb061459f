#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "formats/profiles/etl/trace.h"

namespace symbolicate::io {

enum Stage : std::uint8_t { startup, normal, shutdown };
enum Counter : std::uint8_t { file_read, file_write, net_receive, net_send };

struct Amount {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

struct FileUse {
  Index name = no_index;  ///< This and `ProcessActivity::executable` are in the trace's strings.
  std::uint32_t tid = 0;
  Stage stage = startup;
  bool is_main = false;
  Amount reads{};
  Amount writes{};
};

struct ProcessActivity {
  Index executable = no_index;
  std::uint32_t pid = 0;
  Index parent = no_index;
  std::optional<std::uint64_t> start{};  ///< In ticks. None if it ran before tracing began.
  bool is_content_process = false;
  bool has_threads = false;
  bool has_main_thread = false;
  bool main_thread_ended = false;
  Stage stage = startup;
  /// By whether the thread is the main one, stage and counter.
  std::array<std::array<std::array<Amount, 4>, 3>, 2> amounts{};
  std::vector<FileUse> files{};
  RowFinder file_finder{};
};

/// The I/O of every process in a trace. Which of them is the browser shows only at its end.
class Activity {
 public:
  explicit Activity(const StringTable& strings) : strings_(strings) {}

  void add(const etl::Event& event);

  std::vector<ProcessActivity> processes;
  std::vector<std::uint64_t> window_restored;  ///< The ticks of that event, on any thread.
  bool has_file_events = false;
  bool has_network_events = false;

 private:
  struct Owner {
    Index process;
    bool is_main;
  };

  void take(const etl::ProcessSeen& seen, std::uint64_t ticks);
  void take(const etl::ThreadSeen& seen, std::uint64_t ticks);
  void take(const etl::ThreadEnd& end, std::uint64_t ticks);
  void take(const etl::Milestone& milestone, std::uint64_t ticks);
  void take(const etl::FileTransfer& transfer, std::uint64_t ticks);
  void take(const etl::NetworkUse& use, std::uint64_t ticks);
  template <typename Other>
  void take(const Other&, std::uint64_t) {}

  const StringTable& strings_;
  std::unordered_map<std::uint32_t, Index> live_processes_;
  std::unordered_map<std::uint32_t, Owner> live_threads_;
  /// By connection: the thread of its first event, and that thread's process then.
  std::unordered_map<Index, std::pair<std::uint32_t, Index>> connection_owners_;
};

}  // namespace symbolicate::io
