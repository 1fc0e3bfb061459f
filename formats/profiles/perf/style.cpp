#include "formats/profiles/perf/style.h"

#include <utility>

#include "base/scan.h"
#include "formats/profiles/perf/header.h"
#include "formats/profiles/perf/lines.h"

namespace symbolicate::perf {
namespace {

/// Calls `visit(line, trimmed)` for each line that speaks for a style or against it.
template <typename Visit>
void for_each_telling_line(std::string_view head, Visit visit) {
  while (!head.empty()) {
    std::string_view line = take_until(head, '\n');
    consume_suffix(line, "\r");
    const auto text = trim(line);
    if (!text.empty() && !text.starts_with('#') && !parse_build_id(text) && !is_other_field(line)) {
      visit(line, text);
    }
  }
}

bool is_timed(std::string_view head, bool skips_preamble) {
  std::size_t ours = 0;
  std::size_t others = 0;
  bool certain = false;
  for_each_telling_line(head, [&](std::string_view line, std::string_view text) {
    if (const auto header = parse_timed_header(text)) {
      ++ours;
      // Many logs have times, so it takes more to be sure.
      certain |= !header->record().empty() || header->own_frame().ends_with(')') ||
                 (header->tid && header->period && !header->event.empty()) ||
                 (!header->own_frame().empty() && header->rest.size() > address_width &&
                  parse_hex(trim(header->rest.substr(0, address_width + 2))));
    } else if (ours > 0 && parse_frame(text)) {
      ++ours;
      certain = true;
    } else if (ours > 0 ? !is_blank(line[0]) : !skips_preamble) {
      ++others;
    }
  });
  return certain && ours > others;
}

/// Whether a line is laid out just as perf prints a frame of a call chain.
bool is_chain_frame(std::string_view line) {
  const auto frame = is_blank(line[0]) ? parse_frame(line) : std::nullopt;
  return frame &&
         (frame->dso.starts_with('/') || frame->dso.starts_with('[') ||
          (line[0] == '\t' && line.size() > address_width && is_hex_digit(line[address_width]) &&
           parse_hex(trim(line.substr(1, address_width)))));
}

}  // namespace

std::optional<Style> style_of(std::string_view head, bool skips_preamble) {
  if (is_timed(head, skips_preamble)) {
    return Style::timed;
  }
  std::size_t frames = 0;
  std::size_t headers = 0;
  std::size_t others = 0;
  bool may_be_header = false;
  for_each_telling_line(head, [&](std::string_view line, std::string_view) {
    const Header header = line[0] == '\t' ? Header() : parse_untimed_header(line);
    const auto own = parse_frame(header.own_frame());
    if (!header.record().empty() || (own && !(own->symbol.empty() && own->dso.empty()))) {
      ++frames;
      ++headers;
    } else if (is_chain_frame(line)) {
      ++frames;
      headers += std::exchange(may_be_header, false) ? 1 : 0;
    } else if (!line.starts_with("  ") || frames == 0) {  // Else a line of `-F +srcline`.
      others += std::exchange(may_be_header, true) ? 1 : 0;
    }
  });
  if (frames <= others * 4) {
    return std::nullopt;
  }
  return headers > 0 ? Style::untimed : Style::headerless;
}

}  // namespace symbolicate::perf
