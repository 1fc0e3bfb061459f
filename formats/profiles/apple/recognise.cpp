#include "formats/profiles/apple/recognise.h"

namespace symbolicate::apple {
namespace {

bool is_frame(std::string_view line, ReportKind kind) {
  const auto counted = parse_counted(line, kind);
  return counted && parse_frame(counted->text, kind).address != no_address;
}

/// The kind of report in which `line` starts a thread.
std::optional<ReportKind> kind_of_thread(std::string_view line) {
  const auto counted = parse_counted(line, ReportKind::sample);
  if (counted && parse_thread(counted->text, ReportKind::sample)) {
    return ReportKind::sample;
  }
  for (const ReportKind kind : {ReportKind::spindump, ReportKind::crash}) {
    if (parse_thread(line, kind)) {
      return kind;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ReportKind> recognise_report(std::string_view head) {
  std::optional<ReportKind> by_thread;
  std::optional<ReportKind> by_header;  // For a report whose first thread is cut off, or far down.
  bool has_date = false;
  while (!head.empty()) {
    const auto line = trim(take_until(head, '\n'));
    if (by_thread && is_frame(line, *by_thread)) {
      return by_thread;
    }
    if (!line.empty() && !line.starts_with('<')) {
      by_thread = kind_of_thread(line);
    }
    has_date |= line.starts_with("Date/Time:");
    if (line.starts_with("Analysis of sampling ") && contains(line, " (pid ")) {
      by_header = ReportKind::sample;
    } else if (has_date && (line.starts_with("Steps:") || line.starts_with("Data Source:"))) {
      by_header = ReportKind::spindump;
    } else if (has_date && line.starts_with("Exception Type:")) {
      by_header = ReportKind::crash;
    }
  }
  return by_header;
}

}  // namespace symbolicate::apple
