#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbolicate/symbolicator.h"

// A browser's file and network I/O, from an xperf dump, counted as Firefox's Talos harness does.
namespace symbolicate {

struct IoQuery {
  Input dump;
  /// The browser or its launcher: by process id if that is set, else by executable.
  std::optional<std::uint32_t> pid{};
  std::string executable = "firefox.exe";
  /// Files that say what the main thread may touch during startup. With none, all is allowed.
  std::vector<std::string> allowlists{};
  /// List the files of all threads and stages, and not only of the main thread's startup.
  bool all_files = false;
};

struct IoCounter {
  std::string thread{};  ///< "main" or "nonmain".
  std::string stage{};   ///< "startup", "normal" or "shutdown".
  std::string name{};    ///< Such as "file_read_bytes".
  std::uint64_t value = 0;
};

/// What one thread did to one file in one stage.
struct FileIo {
  std::string name{};
  std::string normalized_name{};  ///< As allowlists have it.
  std::uint64_t tid = 0;
  std::string thread{};
  std::string stage{};
  std::uint64_t read_count = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t write_count = 0;
  std::uint64_t write_bytes = 0;
  bool allowed = true;
};

/// What the dump cannot tell is absent, never 0, and a warning says why.
struct IoReport {
  std::optional<std::uint32_t> pid{};  ///< The browser's.
  std::string executable{};
  std::optional<double> session_restore_ms{};
  std::vector<IoCounter> counters{};  ///< Sorted; only those that an event touched.
  std::vector<FileIo> files{};        ///< In the order of their first use.
  std::vector<Warning> warnings{};
  /// One for each file that is not allowed, or one if the dump has nothing to check.
  std::vector<std::string> failed_gates{};
};

/// Throws `Error` if the dump or an allowlist cannot be read, `UsageError` if one does not exist.
[[nodiscard]] SYMBOLICATE_API IoReport analyze_io(const Symbolicator& symbolicator,
                                                  const IoQuery& query);

[[nodiscard]] SYMBOLICATE_API std::string to_json(const IoReport& report);
/// Tables for a person.
[[nodiscard]] SYMBOLICATE_API std::string to_text(const IoReport& report);
/// Talos's `etl_output_thread_stats.csv`.
[[nodiscard]] SYMBOLICATE_API std::string to_talos_counters(const IoReport& report);
/// Talos's `etl_output.csv`, with true numbers: Talos's own are doubled.
[[nodiscard]] SYMBOLICATE_API std::string to_talos_files(const IoReport& report);

}  // namespace symbolicate
