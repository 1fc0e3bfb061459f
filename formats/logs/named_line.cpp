#include <fmt/core.h>

#include <algorithm>

#include "base/scan.h"
#include "formats/logs/log_frame.h"

namespace symbolicate::logs {
namespace {

/// "a.c:3:9", as much of it as is known.
std::string source_place(const DetailedFrame& name, bool with_column) {
  std::string place = printable(name.file);
  if (!place.empty() && name.line != 0) {
    place += fmt::format(":{}", name.line);
    place += with_column && name.column != 0 ? fmt::format(":{}", name.column) : "";
  }
  return place;
}

/// What stands in place of the frame's `name_text` and `place_text`.
std::string named_text(const LogFrame& frame, const DetailedFrame& name) {
  const std::string function = printable(name.function);
  const std::string place = source_place(name, frame.style != Style::firefox);
  switch (frame.style) {
    case Style::sanitizer:
      return fmt::format(" in {} {}", function, place.empty() ? frame.place_text : place);
    case Style::thread_sanitizer:
      return fmt::format("{} {} {}", function, place.empty() ? "<null>" : place, frame.place_text);
    case Style::firefox:
      return function + (place.empty() ? std::string(frame.place_text) : " (" + place + ")");
    case Style::appended:
      break;
  }
  return fmt::format(" in {}{}{}", function, place.empty() ? "" : " ", place);
}

void write_level(std::string_view line, std::span<const NamedFrame> frames, std::size_t level,
                 std::string& out) {
  const char* copied = line.data();
  for (const NamedFrame& named : frames) {
    if (const LogFrame& frame = named.frame; !named.names.empty()) {
      out.append(copied, frame.name_text.data());
      out += named_text(frame, named.names[level]);
      copied = frame.name_text.data() + frame.name_text.size() + frame.place_text.size();
    }
  }
  out.append(copied, line.data() + line.size());
}

}  // namespace

void write_named_line(std::string_view line, std::span<const NamedFrame> frames, std::string& out) {
  const bool can_repeat = frames.size() == 1 && !contains(line, "SUMMARY: ");
  const std::size_t levels = can_repeat ? std::max<std::size_t>(1, frames[0].names.size()) : 1;
  for (std::size_t level = 0; level < levels; ++level) {
    out += level > 0 && !line.ends_with('\n') ? "\n" : "";
    write_level(line, frames, level, out);
  }
}

}  // namespace symbolicate::logs
