#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/scan.h"
#include "model/profile.h"

// The grammar of the lines of Apple's text reports.
namespace symbolicate::apple {

enum class ReportKind { sample, spindump, crash };

/// A line of a call tree, or a numbered frame of a crash report.
struct CountedLine {
  std::size_t column = 0;  ///< Of the number.
  std::uint64_t number = 0;
  std::string_view text{};  ///< What follows it, less the steps.
  bool is_kernel = false;
  /// In a spindump's timeline, the first and last step, from 1; else 0.
  std::uint64_t first_step = 0;
  std::uint64_t last_step = 0;
};
[[nodiscard]] std::optional<CountedLine> parse_counted(std::string_view line, ReportKind kind);

/// The text of a frame. What was not printed is empty, or `no_address`.
struct FrameText {
  std::string_view symbol{};
  std::uint64_t offset = 0;  ///< From the symbol.
  std::string_view module{};
  std::uint64_t address = no_address;  ///< The first, if there are several.
  std::uint64_t base = no_address;     ///< Of the module.
  SourceLine source{};
  bool is_marked_inlined = false;
  /// For rewriting: what to replace, and the addresses in it.
  std::string_view span{};
  std::string_view addresses{};
};
[[nodiscard]] FrameText parse_frame(std::string_view text, ReportKind kind);

struct ThreadLine {
  std::string tid{};
  std::string name{};
  bool is_main = false;
  bool has_crashed = false;
  bool all_callers = false;  ///< A backtrace that an exception took.
  bool only_names = false;   ///< "Thread 3 name: …", above the line that starts the thread.
};
/// For `sample`, `text` is what follows the count.
[[nodiscard]] std::optional<ThreadLine> parse_thread(std::string_view text, ReportKind kind);

struct Image {
  std::uint64_t start = 0;
  std::uint64_t last = no_address;  ///< Inclusive. If unknown, it runs to the next image.
  ModuleId id{};
};
/// A line under "Binary Images:".
[[nodiscard]] std::optional<Image> parse_image(std::string_view text);
[[nodiscard]] ModuleId module_of(std::string_view path, std::string_view uuid);

/// "2025-03-04 10:00:00.000 +0100" in milliseconds since 1970; 0 for anything else.
[[nodiscard]] double parse_date(std::string_view text);

/// Whether a printed symbol, `offset` bytes before an address, can be the function there. Apple's
/// tools name code after the nearest exported symbol, however far away that is and whatever it is.
[[nodiscard]] bool names_function(std::string_view symbol, std::uint64_t offset);

}  // namespace symbolicate::apple
