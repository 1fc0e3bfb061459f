#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace symbolicate::perf {

/// The line with which `perf script` begins a sample or a record. `-F` can leave out any part:
///
///     COMM PID/TID [CPU] MISC DATE CLOCK SECONDS: PERIOD EVENT: REST
struct Header {
  std::string_view command{};
  std::optional<std::int64_t> pid{};
  std::optional<std::int64_t> tid{};  ///< A lone number is taken for this.
  std::optional<std::uint64_t> nanoseconds{};
  std::optional<std::uint64_t> period{};
  std::string_view event{};
  /// A "PERF_RECORD_" record. Else a tracepoint's text, data addresses, registers and the like,
  /// with the one frame of a sample without a call chain among them. It keeps its leading blanks.
  std::string_view rest{};

  /// What follows "PERF_RECORD_"; empty for a sample.
  [[nodiscard]] std::string_view record() const;
  /// The text of that one frame; else empty.
  [[nodiscard]] std::string_view own_frame() const;
};

/// Nothing for a line without a time.
[[nodiscard]] std::optional<Header> parse_timed_header(std::string_view line);
/// For a file that has no times, in which any line can be a header.
[[nodiscard]] Header parse_untimed_header(std::string_view line);

}  // namespace symbolicate::perf
