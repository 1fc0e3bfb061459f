#include "symbolicator/output/target.h"

#include "base/bytes/file.h"
#include "base/bytes/scratch.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

constexpr std::string_view gz = ".gz";

const OutputFormat* format_of_ending(std::string_view path) {
  for (const OutputFormat& format : output_formats()) {
    const std::string extension(format.extension);
    if (!extension.empty() && (ends_with_ignoring_case(path, extension) ||
                               ends_with_ignoring_case(path, extension + std::string(gz)))) {
      return &format;
    }
  }
  return nullptr;
}

Target::Kind kind_of(const Job& job) {
  using Kind = Target::Kind;
  const std::string& path = job.output;
  if (job.on_output && !path.empty()) {
    throw UsageError("a job has both `output` and `on_output`");
  }
  if (path.empty()) {
    return job.on_output ? Kind::callback : Kind::fresh_directory;
  }
  if (path != "-" && is_directory(path)) {
    return Kind::directory;
  }
  if (path == "-" || replacement_target(path).empty()) {
    return Kind::stream;
  }
  if (ends_with_ignoring_case(path, ".zip")) {
    return Kind::zip;
  }
  if (format_of_ending(path) != nullptr) {
    return Kind::file;
  }
  if (path_exists(path)) {
    throw UsageError(path + ": is a file, but a name without a known extension means a directory");
  }
  return Kind::directory;
}

}  // namespace

std::string Target::extension(const std::string& own) const {
  const std::string plain(format->extension.empty() ? own : format->extension);
  return gzip && !plain.ends_with(gz) ? plain + std::string(gz) : plain;
}

Target choose_target(const Job& job) {
  Target target{kind_of(job)};
  const bool is_file = target.kind == Target::Kind::file;
  const Format format =
      job.format.value_or(is_file ? format_of_ending(job.output)->format : Format::processed);
  const auto formats = output_formats();
  const auto chosen = std::ranges::find(formats, format, &OutputFormat::format);
  if (chosen == formats.end()) {
    throw UsageError("unknown output format");
  }
  target.format = &*chosen;
  target.gzip = job.gzip || chosen->extension.ends_with(gz) ||
                (is_file && ends_with_ignoring_case(job.output, gz));
  return target;
}

}  // namespace symbolicate
