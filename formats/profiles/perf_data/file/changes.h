#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/profiles/perf_data/file/records.h"
#include "model/tracker/events.h"

// The records that change what the addresses and ids of later samples mean. Each parser gives
// nothing for a record that is too short.
namespace symbolicate::perf_data {

struct MapRecord {
  event::Task task{};
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  std::string build_id{};  ///< In hex; empty unless recorded with `--buildid-mmap`.
  std::string_view path{};
  bool is_kernel = false;
  bool is_data = false;
  bool is_java_jit = false;  ///< simpleperf made it up, for some methods that ART compiled.
};
[[nodiscard]] std::optional<MapRecord> parse_map(const Record& record);

[[nodiscard]] std::optional<event::ThreadName> parse_name(const Record& record);

struct ForkRecord {
  event::Task child{};
  event::Task parent{};
};
[[nodiscard]] std::optional<ForkRecord> parse_fork(const Record& record);

/// Code that the kernel made at run time, such as a BPF program's.
struct KernelCodeRecord {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  bool is_removed = false;
  std::string_view name{};
};
[[nodiscard]] std::optional<KernelCodeRecord> parse_kernel_code(const Record& record);

}  // namespace symbolicate::perf_data
