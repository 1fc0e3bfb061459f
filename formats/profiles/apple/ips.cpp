#include <fmt/core.h>

#include "base/json/document.h"
#include "formats/profiles/apple/lines.h"
#include "formats/profiles/apple/reader.h"
#include "model/recording.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace apple {
namespace {

class CrashReader {
 public:
  explicit CrashReader(const json::Value& crash) {
    Meta& meta = recording_.profile.meta;
    meta.product = crash["procName"].text();
    meta.start_time = parse_date(crash["captureTime"].text());
    meta.has_times = false;
    meta.samples_idle_threads = true;
    recording_.add_process(meta.product, crash["pid"] ? crash["pid"].text() : "0");
    for (const json::Value& image : crash["usedImages"].elements()) {
      add_image(image);
    }
    if (const auto backtrace = crash["lastExceptionBacktrace"]) {
      add_sample(recording_.add_thread(ProcessIndex(0), "Last Exception Backtrace", ""), backtrace,
                 true);
    }
    std::size_t number = 0;
    for (const json::Value& thread : crash["threads"].elements()) {
      add_thread(thread, number++);
    }
  }

  Profile finish() && { return std::move(recording_).finish(); }

 private:
  struct UsedImage {
    LibraryIndex library;
    std::uint64_t base;
  };

  /// Code outside all images is listed under one without a name, at address 0.
  void add_image(const json::Value& image) {
    const std::string path = image["path"] ? image["path"].text() : image["name"].text();
    ModuleId id = module_of(path, image["uuid"].text());
    id.arch = image["arch"].text();
    const bool is_module = !id.name.empty() || !id.debug_id.empty();
    images_.push_back({is_module ? recording_.libraries.add({std::move(id)}) : LibraryIndex(),
                       image["base"].unsigned_integer().value_or(0)});
  }

  void add_thread(const json::Value& thread, std::size_t number) {
    std::string name = thread["name"] ? thread["name"].text() : thread["queue"].text();
    name = name.empty() ? fmt::format("Thread {}", number) : name;
    name += thread["triggered"].is_true() ? " (crashed)" : "";
    const ThreadIndex index = recording_.add_thread(
        ProcessIndex(0), name, thread["id"] ? thread["id"].text() : std::to_string(number));
    recording_.profile.threads[index].is_main = number == 0;
    add_sample(index, thread["frames"], false);
  }

  void add_sample(ThreadIndex thread, const json::Value& backtrace, bool all_callers) {
    const auto frames = backtrace.elements();
    // Frames marked `inline` come just before the one that they are inlined into.
    std::size_t leaf = 0;
    while (leaf < frames.size() && frames[leaf]["inline"].is_true()) {
      ++leaf;
    }
    StackIndex stack;
    std::uint16_t depth = 0;
    for (std::size_t i = frames.size(); i-- > 0;) {
      const bool is_inlined = stack && frames[i]["inline"].is_true();
      depth = is_inlined ? static_cast<std::uint16_t>(depth + 1) : 0;
      FrameRow row = frame_of(frames[i], all_callers || i > leaf);
      row.inline_depth = depth;
      stack = recording_.stack(stack, recording_.frame(row));
    }
    recording_.sample(thread, stack, 0);
  }

  FrameRow frame_of(const json::Value& frame, bool is_caller) {
    const std::uint64_t index = frame["imageIndex"].unsigned_integer().value_or(no_index);
    const auto offset = frame["imageOffset"].unsigned_integer();
    const bool is_named =
        is_plausible_offset(frame["symbolLocation"].unsigned_integer().value_or(0));
    const std::string name = is_named ? frame["symbol"].text() : "";
    const bool is_listed = offset && index < images_.size();
    FrameRow row =
        is_listed && images_[index].library
            ? recording_.native_frame(name, Address::relative(images_[index].library,
                                                              is_caller ? nudge(*offset) : *offset))
            : recording_.unplaced_frame(name, "",
                                        is_listed ? images_[index].base + *offset : no_address);
    row.file = recording_.file(frame["sourceFile"].text());
    row.line = static_cast<std::uint32_t>(frame["sourceLine"].unsigned_integer().value_or(0));
    return row;
  }

  Recording recording_;
  std::vector<UsedImage> images_;
};

}  // namespace
}  // namespace apple

bool is_ips(std::string_view head) {
  head = trim(head);
  const auto header = trim(take_until(head, '\n'));
  // A line with nothing after it is no header, but a whole document, which may hold any word.
  return !head.empty() && header.starts_with('{') && header.ends_with('}') &&
         contains(header, "\"bug_type\"");
}

std::optional<Profile> read_ips(PeekStream& stream, const ReadContext& context) {
  std::string_view body = trim(stream.head());
  const auto header = trim(take_until(body, '\n'));
  body = trim(body);
  if (!body.starts_with('{')) {
    return read_apple_report(stream, context);
  }
  const json::Document summary{Buffer(header)};
  stream.skip(static_cast<std::size_t>(body.data() - stream.head().data()));
  const json::Document crash(read_all(stream));
  if (crash.root()["threads"].elements().empty()) {
    if (crash.cut_at()) {
      throw Error("the report ends before its first thread");
    }
    return std::nullopt;
  }
  Profile profile = apple::CrashReader(crash.root()).finish();
  if (profile.meta.start_time == 0) {
    profile.meta.start_time = apple::parse_date(summary.root()["timestamp"].text());
  }
  if (crash.cut_at()) {
    profile.warnings.push_back(
        {truncated_code, "it is cut short; threads or images may be missing"});
  }
  return profile;
}

}  // namespace symbolicate
