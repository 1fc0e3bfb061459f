#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/gecko/reader.h"
#include "formats/profiles/gecko/rewriter.h"

namespace symbolicate::gecko {
namespace {

/// A line "t-value".
struct Record {
  char tag = 0;  ///< 0 for a line of another shape.
  std::string_view value;
  std::string_view line;
};

Record take_record(std::string_view& text) {
  const std::string_view line = trim(take_until(text, '\n'));
  return line.size() >= 2 && line[1] == '-' ? Record{line[0], line.substr(2), line}
                                            : Record{0, {}, line};
}

class TextReader {
 public:
  TextReader(Locations locations, FunctionTable& functions)
      : locations_(locations), functions_(functions) {}

  void take(const Record& record) {
    if (record.tag == 's') {
      end_sample();
      markers_.swap(markers_of_next_);
      frames_.push_back(record);
    } else if (record.tag == 'm') {
      markers_of_next_.push_back(record.value);
    } else if (frames_.empty()) {
      return;
    } else if (record.tag == 'c' || record.tag == 'l') {
      frames_.push_back(record);
    } else if (record.tag == 't' || record.tag == 'r') {
      (record.tag == 't' ? time_ : responsiveness_) = parse_real(record.value).value_or(no_value);
    }
  }

  void end_sample() {
    if (frames_.empty()) {
      return;
    }
    StackIndex stack;
    for (const Record& record : frames_) {
      const bool lacks_prefix = record.tag == 'l' && !record.value.starts_with("0x");
      const FrameRow frame =
          locations_.frame(fmt::format("{}{}", lacks_prefix ? "0x" : "", record.value),
                           &record == &frames_.back() ? Role::leaf : Role::caller, functions_);
      if (frame.address) {
        sites.push_back({record.line, frame.address});
      }
      stack = builder.stack(stack, builder.frame(frame));
    }
    // Without times, samples get their numbers as milliseconds.
    const double time = std::isnan(time_) ? static_cast<double>(thread.samples.size()) : time_;
    for (const std::string_view name : markers_) {
      thread.markers.push_back({.start = time, .name = thread.marker_strings.intern(name)});
    }
    thread.samples.add(stack, std::exchange(time_, no_value));
    thread.samples.event_delay.push_back(std::exchange(responsiveness_, no_value));
    frames_.clear();
    markers_.clear();
  }

  Thread thread;
  StackTableBuilder builder;
  std::vector<AddressSite> sites;

 private:
  Locations locations_;
  FunctionTable& functions_;
  std::vector<Record> frames_;
  std::vector<std::string_view> markers_;
  std::vector<std::string_view> markers_of_next_;
  double time_ = no_value;
  double responsiveness_ = no_value;
};

}  // namespace

bool is_text_format(std::string_view head) {
  std::size_t records = 0;
  std::size_t others = 0;
  bool has_sample = false;
  while (!head.empty()) {
    const Record record = take_record(head);
    has_sample |= record.tag == 's';
    records += record.tag != 0 && contains("sclLmrtfh", {&record.tag, 1}) ? 1U : 0U;
    others += record.tag == 0 && !record.line.empty() ? 1U : 0U;
  }
  return has_sample && records > std::max<std::size_t>(others, 1);
}

std::optional<Profile> read_text(PeekStream& stream, const ReadContext& context) {
  return read_text(read_all(stream), {}, context);
}

Profile read_text(Buffer text, const GivenNames& names, const ReadContext& context) {
  const auto source = std::make_shared<const Buffer>(std::move(text));
  // The libraries come last. Only ARM has a link register to record.
  std::string libs;
  std::string_view abi;
  for (std::string_view rest = source->view(); !rest.empty();) {
    const Record record = take_record(rest);
    libs = record.tag == 'h' ? record.value : libs;
    abi = record.tag == 'L' ? "arm" : abi;
  }
  Profile profile;
  const std::string quoted_libs = libs.empty() ? "[]" : json::quote(libs);
  const std::array libs_of_process{json::Value(quoted_libs)};
  const LibraryMap map = read_library_maps(libs_of_process, abi, profile).front();

  TextReader reader({map, names}, profile.functions);
  for (std::string_view rest = source->view(); !rest.empty();) {
    reader.take(take_record(rest));
  }
  const bool is_cut =
      libs.empty() ? !source->view().ends_with('\n') && names.empty() : !libs.ends_with(']');
  if (!is_cut || !libs.empty()) {
    reader.end_sample();
  }
  if (is_cut) {
    profile.warnings.push_back(
        {truncated_code,
         fmt::format("the profile is cut short at byte {}; lost: {}libraries", source->size(),
                     libs.empty() ? "its last sample, and its " : "some of its ")});
  } else if (libs.empty() && names.empty()) {
    profile.warnings.push_back(
        {"bad-libs", "there is no \"h-\" line of libraries, so the addresses stay as they are"});
  }

  profile.stack_tables.add(std::move(reader.builder.table));
  Thread& thread = profile.threads.emplace_back(std::move(reader.thread));
  if (thread.samples.size() == 0) {
    throw Error("the profile has no complete sample");
  }
  thread.name = "GeckoMain";
  thread.is_main = true;
  thread.samples.delay_is_responsiveness = true;
  profile.meta.has_times = settle_times(thread, profile.meta.interval);
  profile.processes.push_back({.type = "default", .pid = "Unknown Process 1"});
  if (context.for_rewriting) {
    profile.rewriter = text_rewriter(source, std::move(reader.sites), profile.libraries);
  }
  return profile;
}

}  // namespace symbolicate::gecko
