#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/module.h"

// The stack frames that programs print into logs: finding them, and writing their names back.
namespace symbolicate::logs {

/// What a frame's number counts from.
enum class Origin : std::uint8_t {
  module_base,      ///< The module's first byte in memory.
  virtual_address,  ///< Zero, in the addresses that the linker gave and `nm` prints.
  function,         ///< The start of `LogFrame::function`.
};

/// How the tool that wrote a frame prints one that has a name.
enum class Style : std::uint8_t {
  sanitizer,         ///< "#0 0x55d0 in f a.c:3:9"
  thread_sanitizer,  ///< "#0 f a.c:3:9 (a.out+0x1a2b)"
  firefox,           ///< "#01: f (a.c:3)"
  appended,          ///< The frame as it was, then " in f a.c:3:9".
};

/// One frame. The views are parts of its line.
struct LogFrame {
  std::string_view path{};
  std::string_view build_id{};
  std::string_view arch{};
  /// Where the library begins in the APK that is its `path`; else 0.
  std::uint64_t apk_offset = 0;

  std::uint64_t offset = 0;
  Origin origin = Origin::virtual_address;
  /// Whether it points after its call. Some tools step back into the call before they print.
  bool is_return_address = false;
  /// The address in the process, if that was printed.
  std::optional<std::uint64_t> pc{};
  /// The exported function that the process itself took it to be in, and how far in.
  std::string_view function{};
  std::uint64_t function_offset = 0;

  Style style = Style::appended;
  std::string_view name_text{};   ///< What a function's name replaces.
  std::string_view place_text{};  ///< What follows that, and a file and line replace.
};

/// The frames of one line that have no file and line yet, from left to right.
[[nodiscard]] std::vector<LogFrame> find_frames(std::string_view line);

/// A frame, and what has been found for it.
struct NamedFrame {
  LogFrame frame;
  std::vector<DetailedFrame> names{};  ///< Innermost first.
  /// Whether it is where a signal handler returns to, so that the next frame is no call.
  bool is_signal_return = false;
};

/// Appends `line`, its ending included, with the names in its frames. A line with one frame is
/// repeated for each inlined call.
void write_named_line(std::string_view line, std::span<const NamedFrame> frames, std::string& out);

}  // namespace symbolicate::logs
