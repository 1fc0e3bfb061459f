#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The grammar of the lines that `perf script` prints.
namespace symbolicate::perf {

/// "COMM {PID/}TID {[CPU]} SECONDS: {PERIOD} {EVENT:} …"
struct Header {
  std::string_view command{};
  std::optional<std::int64_t> pid{};
  std::int64_t tid = -1;
  std::uint64_t nanoseconds = 0;
  std::optional<std::uint64_t> period{};
  std::string_view event{};
  /// A "PERF_RECORD_" record, the one frame of a sample without a call chain, or a tracepoint's
  /// text.
  std::string_view rest{};

  [[nodiscard]] bool is_record() const { return rest.starts_with("PERF_RECORD_"); }
};
[[nodiscard]] std::optional<Header> parse_header(std::string_view line);

/// "ADDRESS {SYMBOL{+0xOFFSET}} {(DSO)}"
struct FrameLine {
  std::uint64_t address = 0;
  bool is_inlined = false;
  std::string_view symbol{};  ///< Empty if unknown.
  std::optional<std::uint64_t> offset{};
  std::string_view dso{};  ///< Empty if it was not printed.
};
[[nodiscard]] std::optional<FrameLine> parse_frame(std::string_view text);

struct MappingRecord {
  std::int64_t pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  std::string_view build_id{};
  std::string_view path{};
};
/// What follows "PERF_RECORD_MMAP" or "PERF_RECORD_MMAP2".
[[nodiscard]] std::optional<MappingRecord> parse_mapping(std::string_view text);

struct TaskId {
  std::int64_t pid = 0;
  std::int64_t tid = 0;
};
/// Takes "PID/TID" or "PID:TID" off the start.
[[nodiscard]] std::optional<TaskId> take_task_id(std::string_view& text);

struct BuildIdLine {
  std::string_view build_id;
  std::string_view path;
};
/// A line of `perf buildid-list`.
[[nodiscard]] std::optional<BuildIdLine> parse_build_id(std::string_view line);

/// Whether a DSO is a file that symbols can be found for, and not the kernel or JIT code.
[[nodiscard]] bool is_user_file(std::string_view dso);

}  // namespace symbolicate::perf
