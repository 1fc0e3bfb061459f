#include "formats/profiles/folded/reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/bytes/text_stream.h"
#include "base/scan.h"
#include "base/text.h"
#include "model/recording.h"

namespace symbolicate {
namespace {

constexpr double max_count = 9007199254740992.0;  // Past 2^53, counts no longer add up.

/// Takes the count off the end of a line, if a stack is left before it.
std::optional<double> take_count(std::string_view& line) {
  std::string_view stack = line;
  const auto count = parse_real(take_last_word(stack));
  skip_last_blanks(stack);
  if (!count || !(*count >= 0 && *count <= max_count) || stack.empty()) {
    return std::nullopt;
  }
  line = stack;
  return count;
}

bool is_comment(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.starts_with("// ");
}

/// Prose and logs put a space after a semicolon.
bool has_frames(std::string_view stack) {
  const auto callee = text_after(stack, ";");
  return !callee.empty() && !is_blank(callee[0]);
}

struct PlaceText {
  std::string_view module;
  std::uint64_t offset;
};

/// "libxul.so+0x1a2b", as we write an address without a name. Some tools write "main+0x12" for a
/// place in a function, but a module's code hardly ever lies in its first page.
std::optional<PlaceText> parse_place(std::string_view text) {
  const auto plus = text.rfind("+0x");
  const auto offset =
      plus == std::string_view::npos ? std::nullopt : parse_hex(text.substr(plus + 1));
  const std::string_view name = text.substr(0, plus);
  if (!offset || name.empty() || name.find_first_of(":(<`!") != std::string_view::npos) {
    return std::nullopt;
  }
  const auto ends_in = [&](std::string_view it) { return ends_with_ignoring_case(name, it); };
  const bool is_file =
      contains(name, ".so.") || name.starts_with('[') ||
      std::ranges::any_of(std::array{".so", ".dylib", ".dll", ".exe", ".pdb"}, ends_in);
  constexpr std::uint64_t page = 0x1000;
  return is_file || *offset >= page ? std::optional(PlaceText{name, *offset}) : std::nullopt;
}

/// The recorders of Linux give offsets into a file, which only its symbols turn into addresses.
bool may_be_file_offset(const PlaceText& place) {
  const auto ends_in = [&](std::string_view it) {
    return ends_with_ignoring_case(place.module, it);
  };
  return !place.module.starts_with('[') &&
         std::ranges::none_of(std::array{".dylib", ".dll", ".exe", ".pdb", ".sys"}, ends_in);
}

/// A row of a table, unlike a stack, has cells that are plain numbers.
bool has_number_cell(std::string_view stack) {
  while (!stack.empty()) {
    if (const auto cell = take_until(stack, ';'); !cell.starts_with("0x") && parse_real(cell)) {
      return true;
    }
  }
  return false;
}

/// What the lines at the top of a file look like.
struct Survey {
  std::size_t lines = 0;
  std::size_t counted = 0;
  std::size_t counted_twice = 0;
  std::size_t with_frames = 0;
  std::size_t with_numbers = 0;

  void add(std::string_view line) {
    if (is_comment(line)) {
      return;
    }
    ++lines;
    if (take_count(line)) {
      ++counted;
      with_frames += has_frames(line) ? 1U : 0U;
      with_numbers += has_number_cell(line) ? 1U : 0U;
      counted_twice += take_count(line) ? 1U : 0U;
    }
  }

  /// Among other files, a log whose lines end in numbers must not pass for stacks of one frame.
  [[nodiscard]] bool is_folded(bool named_by_user) const {
    if (named_by_user) {
      return counted > 0 && (with_frames > 0 ? counted * 2 >= lines : counted == lines);
    }
    return with_frames > 0 && counted * 2 >= lines && with_frames * 2 >= counted &&
           with_numbers * 2 <= counted;
  }
};

class FoldedReader {
 public:
  explicit FoldedReader(bool differential) : differential_(differential) {
    recording_.profile.meta.has_times = false;
    recording_.profile.meta.samples_measure_time = false;
    recording_.add_thread(recording_.add_process("", "0"), "unknown", "0");
    if (differential) {
      recording_.note("differential", "each line has two counts; the second was read");
    }
  }

  /// False if the line is no stack.
  bool add(std::string_view line, std::uint64_t number) {
    const auto count = take_count(line);
    if (!count || (differential_ && !take_count(line))) {
      recording_.damaged(number, "it does not end in a count");
      return false;
    }
    if (*count > 0) {
      recording_.sample(ThreadIndex(0), stack_of(line), 0, *count);
    }
    return true;
  }

  Profile finish(bool cut) && {
    if (cut) {
      recording_.warn(truncated_code, "it ends inside its last line, which was dropped");
    }
    return std::move(recording_).finish();
  }

 private:
  struct Level {
    std::size_t end;  ///< Of its name in the line.
    StackIndex stack;
  };

  FrameIndex frame_of(std::string_view text) {
    const Index number = texts_.intern(text);
    if (number < frames_.size()) {
      return frames_[number];
    }
    FrameRow frame;
    if (text.size() > 4 && consume_suffix(text, "_[k]")) {
      frame.category = recording_.kernel_category();
    } else if (text.size() > 4) {  // JIT, inlined and waker frames.
      consume_suffix(text, "_[j]") || consume_suffix(text, "_[i]") || consume_suffix(text, "_[w]");
    }
    if (const auto place = parse_place(text)) {
      if (may_be_file_offset(*place) && !std::exchange(has_noted_offsets_, true)) {
        recording_.note("assumed-addresses",
                        "frames like " + printable(text) +
                            " are taken for addresses in their module. If they came from perf or "
                            "pprof they are file offsets, and get wrong names in code that lld "
                            "linked: use the recording itself");
      }
      const ModuleId module{.debug_name = std::string(place->module)};
      frame.address = Address::relative(recording_.libraries.add({module}), place->offset);
    } else {
      frame.function = recording_.profile.functions.add_native(text.empty() ? "???" : text, "");
    }
    return frames_.emplace_back(recording_.frame(frame));
  }

  /// Files are usually sorted, so most of a line's frames are those of the line before.
  StackIndex stack_of(std::string_view line) {
    const auto common = static_cast<std::size_t>(
        std::mismatch(line.begin(), line.end(), previous_.begin(), previous_.end()).first -
        line.begin());
    while (!levels_.empty() && levels_.back().end >= common) {
      levels_.pop_back();
    }
    previous_ = line;
    StackIndex stack = levels_.empty() ? StackIndex() : levels_.back().stack;
    for (std::size_t at = levels_.empty() ? 0 : levels_.back().end + 1; at < line.size();) {
      const std::size_t end = std::min(line.find(';', at), line.size());
      stack = recording_.stack(stack, frame_of(line.substr(at, end - at)));
      levels_.push_back({end, stack});
      at = end + 1;
    }
    return stack;
  }

  Recording recording_;
  bool differential_;
  bool has_noted_offsets_ = false;
  StringTable texts_;
  std::vector<FrameIndex> frames_;  ///< By text.
  std::string previous_;
  std::vector<Level> levels_;
};

}  // namespace

bool may_be_folded(std::string_view head) {
  // Most lines of a Breakpad file end in a number too.
  return !trim(head).starts_with("MODULE ") && head.find('\0') == std::string_view::npos;
}

std::optional<Profile> read_folded(PeekStream& stream, const ReadContext& context) {
  std::string_view head = stream.head();
  const bool one_long_line = !contains(head, "\n") && has_frames(head);
  Survey survey;
  while (!head.empty()) {
    const bool whole = contains(head, "\n") || survey.lines == 0;
    const auto line = trim(take_until(head, '\n'));
    if (whole) {
      survey.add(line);
    }
  }
  if (!one_long_line && !survey.is_folded(context.named_by_user)) {
    return std::nullopt;
  }

  FoldedReader reader(survey.counted > 1 && survey.counted_twice == survey.counted);
  LineReader lines(stream);
  bool cut = false;
  while (const auto text = lines.next()) {
    std::string_view line = trim(*text);
    if (is_comment(line)) {
      continue;
    }
    std::string_view stack = line;
    if (lines.ending().empty() && lines.number() > 1 && (stream.was_cut() || !take_count(stack))) {
      cut = stream.was_cut() || has_frames(line);
      if (cut) {
        break;
      }
    }
    if (!reader.add(line, lines.number()) && one_long_line && lines.number() == 1) {
      return std::nullopt;
    }
  }
  return std::move(reader).finish(cut);
}

}  // namespace symbolicate
