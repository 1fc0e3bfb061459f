#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes/window.h"

namespace symbolicate::perf_data {

/// The types that we use or must step over. Those from 32769 are simpleperf's.
enum class RecordType : std::uint32_t {
  mmap = 1,
  lost = 2,
  comm = 3,
  fork = 7,
  sample = 9,
  mmap2 = 10,
  lost_samples = 13,
  context_switch = 14,
  context_switch_cpu_wide = 15,
  kernel_symbol = 17,
  attribute = 64,
  tracing_data = 66,
  build_id = 67,
  aux_trace_info = 70,
  aux_trace = 71,
  event_update = 78,
  time_conversion = 79,
  feature = 80,
  compressed = 81,
  compressed2 = 83,
  kallsyms = 32769,
  split = 32772,
  split_end = 32773,
  event_ids = 32774,
};

struct Record {
  RecordType type{};
  std::uint16_t misc = 0;
  std::string_view body{};

  /// Whether the kernel's code is meant, or a program's; neither for a virtual machine's.
  [[nodiscard]] bool is_of_kernel() const { return (misc & 7) == 1; }
  [[nodiscard]] bool is_of_guest() const { return (misc & 7) > 2; }
  /// One bit, which means: for a name, an exec; for a mapping, data; for a fork, that perf made it
  /// up; for a switch, that the thread leaves.
  [[nodiscard]] bool is_flagged() const { return (misc & 0x2000) != 0; }
};

/// The records of a recording's data, inflated and joined where they were compressed or split.
class Records {
 public:
  /// From where `file` is, to `end` if that is known. At most `limit` bytes are inflated.
  Records(Window& file, std::optional<std::uint64_t> end, bool is_pipe, std::uint64_t limit);
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records();

  /// Valid until the next call.
  std::optional<Record> next();
  /// After the last: why there are no more, unless the data is whole.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  class Inflater;

  std::optional<Record> next_of_any_kind();
  std::optional<Record> next_whole_or_part();
  std::optional<Record> next_in_file();
  std::nullopt_t stop(std::string_view why);

  Window& file_;
  std::optional<std::uint64_t> end_;
  bool is_pipe_;
  std::uint64_t limit_;
  std::unique_ptr<Inflater> inflater_;
  std::string parts_;
  std::string joined_;
  std::string problem_;
};

}  // namespace symbolicate::perf_data
