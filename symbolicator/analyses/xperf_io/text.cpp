#include <fmt/core.h>

#include "base/json/writer.h"
#include "base/text.h"
#include "symbolicate/io.h"

namespace symbolicate {
namespace {

std::string spreadsheet_cell(std::string_view name) {
  const bool is_formula = trim(name).find_first_of("=+-@") == 0;
  std::string cell = is_formula ? "'" : "";
  for (const char c : printable(name)) {
    cell.append(c == '"' ? 2 : 1, c);
  }
  // Talos leaves a comma bare, which shifts the columns for its own reader.
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace

std::string to_json(const IoReport& report) {
  json::Writer out;
  out.begin_object().key("version").integer(1).key("pid");
  report.pid ? out.integer(*report.pid) : out.null();
  out.key("executable").string_or_null(report.executable).key("session_restore_ms");
  report.session_restore_ms ? out.number(*report.session_restore_ms) : out.null();
  out.key("counters").array(report.counters, [&](const IoCounter& counter) {
    out.begin_object().key("thread").string(counter.thread).key("stage").string(counter.stage);
    out.key("counter").string(counter.name).key("value").integer(counter.value).end_object();
  });
  out.key("files").array(report.files, [&](const FileIo& file) {
    out.begin_object().key("name").string(file.name).key("normalized").string(file.normalized_name);
    out.key("tid")
        .integer(file.tid)
        .key("thread")
        .string(file.thread)
        .key("stage")
        .string(file.stage);
    out.key("read_count").integer(file.read_count).key("read_bytes").integer(file.read_bytes);
    out.key("write_count").integer(file.write_count).key("write_bytes").integer(file.write_bytes);
    out.key("allowed").boolean(file.allowed).end_object();
  });
  out.key("warnings").array(report.warnings, [&](const Warning& warning) {
    out.begin_object().key("code").string(warning.code);
    out.key("message").string(warning.message).end_object();
  });
  out.key("failed_gates").array(report.failed_gates, [&](auto& gate) { out.string(gate); });
  return std::string(out.end_object().text()) + "\n";
}

std::string to_text(const IoReport& report) {
  std::string text =
      fmt::format("Browser:          {}\nSession restore:  {}\n",
                  report.pid ? fmt::format("{} (pid {})", printable(report.executable), *report.pid)
                             : "not found",
                  report.session_restore_ms ? fmt::format("{:.3f} ms", *report.session_restore_ms)
                                            : "no value");
  constexpr std::string_view counter_row = "{:<8} {:<9} {:<17} {:>14}\n";
  if (!report.counters.empty()) {
    text += "\n" + fmt::format(counter_row, "Thread", "Stage", "Counter", "Value");
  }
  for (const IoCounter& counter : report.counters) {
    text += fmt::format(counter_row, counter.thread, counter.stage, counter.name, counter.value);
  }
  constexpr std::string_view file_row = "{:<8} {:<9} {:>7} {:>12} {:>7} {:>12}  {}{}\n";
  if (!report.files.empty()) {
    text += "\n" + fmt::format(file_row, "Thread", "Stage", "Reads", "Bytes", "Writes", "Bytes",
                               "File", "");
  }
  for (const FileIo& file : report.files) {
    text += fmt::format(file_row, file.thread, file.stage, file.read_count, file.read_bytes,
                        file.write_count, file.write_bytes, printable(file.name),
                        file.allowed ? "" : "  (not allowed)");
  }
  return text;
}

std::string to_talos_counters(const IoReport& report) {
  std::string text = "thread, stage, counter, value\n";
  for (const IoCounter& counter : report.counters) {
    text +=
        fmt::format("{}, {}, {}, {}\n", counter.thread, counter.stage, counter.name, counter.value);
  }
  return text;
}

std::string to_talos_files(const IoReport& report) {
  std::string text = "filename, tid, stage, readcount, readbytes, writecount, writebytes\n";
  for (const FileIo& file : report.files) {
    text += fmt::format("{}, {} ({}), {}, {}, {}, {}, {}\n", spreadsheet_cell(file.name), file.tid,
                        file.thread, file.stage, file.read_count, file.read_bytes, file.write_count,
                        file.write_bytes);
  }
  return text;
}

}  // namespace symbolicate
