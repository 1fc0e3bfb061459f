#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/tracker/events.h"

// The grammar of the lines that `perf script` prints, other than headers.
namespace symbolicate::perf {

/// perf right-aligns an address in so many columns.
inline constexpr std::size_t address_width = 16;

/// "ADDRESS {SYMBOL{+0xOFFSET}} {(DSO{+0xOFFSET})}"
struct FrameLine {
  std::uint64_t address = 0;
  bool is_inlined = false;
  std::string_view symbol{};  ///< Empty if unknown.
  std::optional<std::uint64_t> offset{};
  std::string_view dso{};  ///< Empty if it was not printed.
  std::optional<std::uint64_t> file_offset{};
};
[[nodiscard]] std::optional<FrameLine> parse_frame(std::string_view text);

/// A frame or its source line, without the registers, branches and the like that follow it where
/// there is no call chain.
[[nodiscard]] std::string_view without_later_fields(std::string_view frame);
/// Whether a line holds one of the fields that we have no use for: registers, branches,
/// instructions, source code, page sizes and the like.
[[nodiscard]] bool is_other_field(std::string_view line);

struct MappingRecord {
  event::Id pid = 0;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t file_offset = 0;
  bool is_code = false;
  std::string_view build_id{};
  std::string_view path{};
};
/// What follows "PERF_RECORD_MMAP" or "PERF_RECORD_MMAP2".
[[nodiscard]] std::optional<MappingRecord> parse_mapping(std::string_view text);

/// Takes a pid or a tid, which may be -1, off the start.
[[nodiscard]] std::optional<event::Id> take_id(std::string_view& text);
/// Likewise "PID/TID" or "PID:TID".
[[nodiscard]] std::optional<event::Task> take_task(std::string_view& text);

struct BuildIdLine {
  std::string_view build_id;
  std::string_view path;
};
/// A line of `perf buildid-list`.
[[nodiscard]] std::optional<BuildIdLine> parse_build_id(std::string_view line);

}  // namespace symbolicate::perf
