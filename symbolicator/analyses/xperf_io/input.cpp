#include "symbolicator/analyses/xperf_io/input.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/file.h"
#include "base/bytes/zip_reader.h"
#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/advice.h"
#include "formats/profiles/etl/reader.h"
#include "formats/profiles/etl/records.h"
#include "formats/profiles/xperf/events.h"
#include "symbolicator/inputs.h"

namespace symbolicate::io {
namespace {

UnmarkedText unmarked(std::unique_ptr<Stream> source, const Options& options) {
  const std::uint64_t limit = options.max_unpacked_bytes;
  return remove_byte_order_mark(unpack(std::move(source), limit), limit);
}

void check_is_dump(std::string_view head) {
  if (trim(head).empty()) {
    throw Error(fmt::format("the file is empty; likely causes: {}", empty_trace_causes));
  }
  if (!xperf::is_dump(head)) {
    const std::string advice = advice_for_file(head);
    throw Error(advice.empty() ? "not an .etl trace or an xperf dump: it has no BeginHeader line"
                               : advice);
  }
}

void read_dump(const UnmarkedText& text, const Options& options, etl::Trace& trace,
               Activity& activity) {
  check_is_dump(text.stream->head());
  xperf::Dump dump(text.had_mark ? "" : options.encoding);
  xperf::RowEvents events(dump, trace, etl::Purpose::io,
                          [&](const etl::Event& event) { activity.add(event); });
  std::uint16_t rows = 0;
  dump.read(*text.stream, [&](const xperf::Row& row) {
    if (rows++ == 0 && options.cancelled && options.cancelled()) {
      throw Cancelled();
    }
    events.add(row);
  });
  events.finish();
  if (text.stream->was_cut() &&
      std::ranges::count(trace.warnings, truncated_code, &Warning::code) == 0) {
    trace.warnings.push_back({truncated_code, "the compressed stream is cut short"});
  }
}

void read_events(const UnmarkedText& text, std::span<const FileRef> parts, const Options& options,
                 etl::Trace& trace, Activity& activity) {
  if (!etl::is_etl(text.stream->head())) {
    return read_dump(text, options, trace, activity);
  }
  trace = etl::read_trace(*text.stream, parts, etl::Purpose::io, options);
  for (const etl::Event& event : trace.events) {
    activity.add(event);
  }
}

const InputFile& only_trace(const Batch& batch, const Options& options) {
  std::vector<const InputFile*> traces;
  for (const InputFile& file : batch.files) {
    const UnmarkedText text =
        with_context(file.file.name, [&] { return unmarked(file.file.open(), options); });
    if (etl::is_etl(text.stream->head()) || xperf::is_dump(text.stream->head())) {
      traces.push_back(&file);
    }
  }
  if (traces.empty()) {
    const std::string& error = batch.inputs.front().error;
    throw Error(error.empty() ? "it holds no .etl trace and no xperf dump" : error);
  }
  if (traces.size() > 1) {
    throw UsageError(fmt::format("it holds several traces, such as {} and {}; name one",
                                 traces[0]->file.name, traces[1]->file.name));
  }
  return *traces.front();
}

}  // namespace

UnmarkedText open_text(const Input& input, const Options& options) {
  if (!input.bytes && input.name != "-" && !path_exists(input.name)) {
    throw UsageError("no such file");
  }
  return unmarked(input.bytes         ? stream_of(*input.bytes)
                  : input.name == "-" ? stream_of(File::standard_input())
                                      : stream_of(File::open(input.name)),
                  options);
}

void read_activity(const Symbolicator& symbolicator, const Input& input, etl::Trace& trace,
                   Activity& activity) {
  const Options& options = symbolicator.options();
  if (input.bytes || !is_directory(input.name)) {
    const UnmarkedText text = open_text(input, options);
    const bool can_reopen = input.bytes || is_regular_file(input.name);
    if (!can_reopen || !(is_zip(text.stream->head()) || etl::is_etl(text.stream->head()))) {
      return read_events(text, {}, options, trace, activity);
    }
  }
  // The trace is among other files, or may have further parts beside it.
  Session session(options);
  const Batch batch = open_inputs(session, {&input, 1});
  const InputFile& file = only_trace(batch, options);
  read_events(unmarked(file.file.open(), options), file.parts, options, trace, activity);
  if (const std::string& truncation = batch.inputs.front().truncation; !truncation.empty()) {
    trace.warnings.push_back({truncated_code, truncation});
  }
}

}  // namespace symbolicate::io
