#include "formats/profiles/apple/crash_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/profiles/apple/backtraces.h"
#include "formats/profiles/apple/lines.h"
#include "formats/profiles/apple/stackshot.h"

namespace symbolicate::apple {
namespace {

/// Whether a member's key says that it holds a stack.
bool is_key_of_stack(std::string_view key) {
  const std::string lower = to_lower(key);
  return contains(lower, "backtrace") || lower.ends_with("frames");
}

/// How many of the frames that are listed come before each gap of a deep recursion.
std::set<std::uint64_t> gaps_of(const json::Value& thread) {
  std::set<std::uint64_t> gaps;
  std::uint64_t elided = 0;
  for (const json::Value& recursion : thread["recursionInfoArray"].elements()) {
    const auto first = recursion["hottestElided"].unsigned_integer();
    const auto last = recursion["coldestElided"].unsigned_integer();
    if (first && last && elided <= *first && *first <= *last) {
      gaps.insert(*first - elided);
      elided += *last - *first + 1;
    }
  }
  return gaps;
}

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
    add_other_stacks(crash, "");
    std::size_t number = 0;
    for (const json::Value& thread : crash["threads"].elements()) {
      add_thread(thread, number++);
    }
    add_stackshot(crash, recording_);
    add_stackshot(crash["stackshot"], recording_);
    if (contains(to_lower(crash["panicString"].text() + crash["macOSPanicString"].text()),
                 "backtrace")) {
      unread_.insert("the text of the panic");
    }
  }

  std::optional<Profile> finish() && {
    if (recording_.profile.threads.empty() && unread_.empty()) {
      return std::nullopt;
    }
    for (const std::string& place : unread_) {
      recording_.warn("unread-stack", "a stack in " + place + " is of a form that is not read");
    }
    return std::move(recording_).finish();
  }

 private:
  struct UsedImage {
    LibraryIndex library;
    std::uint64_t base;
    std::uint64_t size;
  };

  /// Code outside all images is listed under one without a name, at address 0.
  void add_image(const json::Value& image) {
    const std::string path = image["path"] ? image["path"].text() : image["name"].text();
    ModuleId id = module_of(path, image["uuid"].text());
    id.arch = image["arch"].text();
    const bool is_module = !id.name.empty() || !id.debug_id.empty();
    const UsedImage& used = images_.emplace_back(
        UsedImage{is_module ? recording_.libraries.add({std::move(id)}) : LibraryIndex(),
                  image["base"].unsigned_integer().value_or(0),
                  image["size"].unsigned_integer().value_or(0)});
    if (is_module) {
      by_base_.try_emplace(used.base, used);
    }
  }

  void add_thread(const json::Value& thread, std::size_t number) {
    std::string name = thread["name"] ? thread["name"].text() : thread["queue"].text();
    name = name.empty() ? fmt::format("Thread {}", number) : name;
    const ThreadIndex index = recording_.add_thread(
        ProcessIndex(0), name + (thread["triggered"].is_true() ? " (crashed)" : ""),
        thread["id"] ? thread["id"].text() : std::to_string(number));
    recording_.profile.threads[index].is_main = number == 0;
    recording_.sample(index, stack_of(thread["frames"].elements(), false, gaps_of(thread)), 0);
    add_other_stacks(thread, name + ": ");
  }

  /// Those of an exception, of the program's own notes, and any that a later system may add.
  void add_other_stacks(const json::Value& owner, const std::string& prefix) {
    for (const auto& [key, value] : owner.members()) {
      if (key == "frames" || !is_key_of_stack(key) ||
          !(value.is_string() || value.is_array() || value.is_object())) {
        continue;
      }
      const std::string name = key == "lastExceptionBacktrace" ? "Last Exception Backtrace"
                               : key == "asiBacktraces"        ? "Application Specific Backtrace"
                                                               : prefix + std::string(key);
      const auto add = [&](const std::string& title, StackIndex stack) {
        if (stack) {
          recording_.sample(recording_.add_thread(ProcessIndex(0), title, ""), stack, 0);
        } else {
          unread_.emplace(key);
        }
      };
      const std::vector<json::Value> items =
          value.is_array() ? value.elements() : std::vector{value};
      if (!items.empty() && items.front()["imageOffset"]) {
        add(name, stack_of(items, true, {}));
        continue;
      }
      for (std::size_t i = 0; i < items.size(); ++i) {
        if (const std::string text = items[i].text();
            !items[i].is_string() || contains(text, "0x")) {
          add(value.is_array() ? fmt::format("{} {}", name, i) : name, stack_of_text(text));
        }
      }
    }
  }

  StackIndex stack_of(const std::vector<json::Value>& frames, bool all_callers,
                      const std::set<std::uint64_t>& gaps) {
    // Frames marked `inline` come just before the one that they are inlined into.
    auto above = static_cast<std::uint64_t>(std::ranges::count_if(
        frames, [](const json::Value& frame) { return !frame["inline"].is_true(); }));
    StackIndex stack;
    std::uint16_t depth = 0;
    for (std::size_t i = frames.size(); i-- > 0;) {
      const bool is_marked = frames[i]["inline"].is_true();
      if (!is_marked && gaps.contains(above--)) {
        stack = recording_.stack(
            stack, recording_.frame({recording_.profile.functions.add_label(elided_recursion)}));
      }
      depth = stack && is_marked ? static_cast<std::uint16_t>(depth + 1) : 0;
      FrameRow row = frame_of(frames[i], all_callers || above > 0);
      row.inline_depth = depth;
      stack = recording_.stack(stack, recording_.frame(row));
    }
    return stack;
  }

  FrameRow frame_of(const json::Value& frame, bool is_caller) {
    const std::uint64_t index = frame["imageIndex"].unsigned_integer().value_or(no_index);
    const auto offset = frame["imageOffset"].unsigned_integer();
    std::string name = frame["symbol"].text();
    name = names_function(name, frame["symbolLocation"].unsigned_integer().value_or(0)) ? name : "";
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

  /// Numbered frames as in a text report, or a list of addresses. All are return addresses.
  StackIndex stack_of_text(std::string_view text) {
    std::vector<FrameIndex> frames;
    while (!text.empty()) {
      const std::string_view line = trim(take_until(text, '\n'));
      if (const auto counted = parse_counted(line, ReportKind::crash)) {
        frames.push_back(frame_of_text(counted->text));
      } else {
        for (const std::string& frame :
             parse_address_list(line).value_or(std::vector<std::string>())) {
          frames.push_back(frame_of_text(frame));
        }
      }
    }
    StackIndex stack;
    for (; !frames.empty(); frames.pop_back()) {
      stack = recording_.stack(stack, frames.back());
    }
    return stack;
  }

  /// The report lists only the images that its threads are in.
  FrameIndex frame_of_text(std::string_view text) {
    const FrameText frame = parse_frame(text, ReportKind::crash);
    const std::string_view name = names_function(frame.symbol, frame.offset) ? frame.symbol : "";
    const auto in = [&](LibraryIndex library, std::uint64_t base) {
      return recording_.frame(
          recording_.native_frame(name, Address::relative(library, nudge(frame.address - base))));
    };
    auto below = by_base_.upper_bound(frame.address);
    if (below != by_base_.begin() && frame.address - (--below)->first < below->second.size) {
      return in(below->second.library, below->first);
    }
    if (!frame.module.empty() && frame.base <= frame.address && frame.address != no_address) {
      return in(recording_.libraries.add({module_of(frame.module, "")}), frame.base);
    }
    return recording_.frame(recording_.unplaced_frame(name, frame.module, frame.address));
  }

  Recording recording_;
  std::vector<UsedImage> images_;
  std::map<std::uint64_t, UsedImage> by_base_;
  std::set<std::string> unread_;
};

}  // namespace

std::optional<Profile> read_crash_json(const json::Value& body) {
  return CrashReader(body).finish();
}

}  // namespace symbolicate::apple
