#include <re2/re2.h>

#include <array>

#include "base/scan.h"
#include "formats/logs/log_frame.h"

namespace symbolicate::logs {
namespace {

/// The whole match, then what each pair of parentheses took.
using Groups = std::array<std::string_view, 7>;

std::uint64_t hex_in(std::string_view digits) { return parse_hex(digits).value_or(~0ULL); }

/// From the start of `first` to the start of `last`, both parts of one line.
std::string_view up_to(std::string_view first, std::string_view last) {
  return {first.data(), last.data()};
}

/// The sanitizers, and Chromium, step back into the call before they print, and subtract the load
/// bias. On macOS the module's name is followed by ":ARCH".
LogFrame module_and_offset(std::span<const std::string_view> groups) {
  LogFrame frame{.path = groups[1], .build_id = groups[3], .offset = hex_in(groups[2])};
  for (const std::string_view arch : {":arm64", ":arm64e", ":x86_64", ":x86_64h", ":i386"}) {
    if (consume_suffix(frame.path, arch)) {
      frame.arch = arch.substr(1);
    }
  }
  frame.place_text = groups[0];
  return frame;
}

LogFrame sanitizer_frame(const Groups& groups) {
  LogFrame frame = module_and_offset(std::span(groups).subspan(3));
  frame.pc = parse_hex(groups[1]);
  frame.style = Style::sanitizer;
  frame.name_text = groups[2];
  return frame;
}

LogFrame thread_sanitizer_frame(const Groups& groups) {
  LogFrame frame = module_and_offset(std::span(groups).subspan(2));
  frame.style = Style::thread_sanitizer;
  frame.name_text = groups[1];
  return frame;
}

LogFrame summary_frame(const Groups& groups) {
  LogFrame frame = module_and_offset(std::span(groups).subspan(1));
  frame.name_text = groups[0].substr(groups[0].size());
  frame.place_text = {};
  return frame;
}

/// MozFormatCodeAddress prints what the stack walker found, less the start of the library.
LogFrame firefox_frame(const Groups& groups) {
  return {.path = groups[3],
          .offset = hex_in(groups[4]),
          .origin = Origin::module_base,
          .is_return_address = true,
          .style = Style::firefox,
          .name_text = groups[1],
          .place_text = groups[2]};
}

/// libunwindstack steps back into the call, and adds the library's own load bias.
LogFrame android_frame(const Groups& groups) {
  const std::string_view offset = groups[2].empty() ? groups[4] : groups[2];
  LogFrame frame{.path = groups[3],
                 .apk_offset = groups[3].ends_with(".apk") ? parse_hex(offset).value_or(0) : 0,
                 .offset = hex_in(groups[1]),
                 .name_text = groups[0].substr(groups[0].size())};
  std::string_view notes = groups[5];
  while (auto note = take_last_parentheses(notes)) {
    if (consume_prefix(*note, "BuildId: ")) {
      frame.build_id = *note;
    } else if (const auto into = take_last_decimal(*note); into && consume_suffix(*note, "+")) {
      frame.function = *note;
      frame.function_offset = *into;
    }
  }
  return frame;
}

/// glibc prints return addresses: from an exported function if one holds it, else less the load
/// bias, and only whole if there is no bias.
LogFrame glibc_frame(const Groups& groups) {
  const std::uint64_t offset = hex_in(groups[3].empty() ? groups[4] : groups[3]);
  return {.path = groups[1],
          .offset = offset,
          .origin = groups[2].empty() ? Origin::virtual_address : Origin::function,
          .is_return_address = true,
          .pc = parse_hex(groups[4]),
          .function = groups[2],
          .function_offset = offset,
          .name_text = groups[0].substr(groups[0].size())};
}

class Form {
 public:
  /// `sign` is text that every such frame has, which is far cheaper to look for.
  Form(std::string_view sign, const std::string& pattern, LogFrame (*make)(const Groups&))
      : sign_(sign), pattern_(pattern, RE2::Latin1), make_(make) {}

  void find_all(std::string_view line, std::vector<LogFrame>& frames) const {
    if (!contains(line, sign_)) {
      return;
    }
    std::array<re2::StringPiece, Groups().size()> found;
    for (std::size_t from = 0;
         pattern_.Match({line.data(), line.size()}, from, line.size(), RE2::UNANCHORED,
                        found.data(), pattern_.NumberOfCapturingGroups() + 1);) {
      Groups groups;
      std::ranges::transform(found, groups.begin(), [](re2::StringPiece group) {
        return std::string_view(group.data(), group.size());
      });
      from = up_to(line, groups[0]).size() + groups[0].size();
      const LogFrame frame = make_(groups);
      if (frame.style != Style::appended || !line.substr(from).starts_with(" in ")) {
        frames.push_back(frame);
      }
    }
  }

 private:
  std::string_view sign_;
  RE2 pattern_;
  LogFrame (*make_)(const Groups&);
};

/// Matches "(…)" with parentheses nested in it to that depth.
std::string parentheses(int depth) {
  return depth == 0 ? R"(\([^()]*\))" : R"(\((?:[^()]|)" + parentheses(depth - 1) + R"()*\))";
}

const auto& forms() {
  static const std::string hex = "([[:xdigit:]]{1,16})";
  static const std::string build_id = R"((?: \(BuildId: ([[:xdigit:]]+)\))?)";
  // A path may have parentheses of its own: "C:\Program Files (x86)\a.dll".
  static const std::string place =
      R"((\(((?:[^()]|)" + parentheses(0) + R"()+?)\+0x)" + hex + R"(\))" + build_id + ")";
  static const Form all[] = {
      {"+0x", R"(#\d+ +0x)" + hex + "( +(?:in [^#]*? )?)" + place, sanitizer_frame},
      {"<null> (", R"(#\d+ ([^#]*? <null> ))" + place, thread_sanitizer_frame},
      {"SUMMARY: ", R"(SUMMARY: \w+Sanitizer: [\w -]+ )" + place, summary_frame},
      {" +0x", R"(#\d+: ([^#]*?)(\[([^\[\]]+) \+0x)" + hex + R"(\]))", firefox_frame},
      {" pc ",
       R"(#\d+ +pc (?:0x)?)" + hex + R"((?: \(offset 0x)" + hex +
           R"(\))? +([^\s<\[(][^\s"\\\x1b]*))" + R"((?: \(deleted\))?(?: \(offset 0x)" + hex +
           R"(\))?((?: )" + parentheses(6) + ")*)",
       android_frame},
      {"[0x",
       R"(([^\s()\[\]"'=\x1b]+)(?:\((?:([\w.$@]*)\+(?:0x)?)" + hex + R"()?\) ?)?\[0x)" + hex +
           R"(\])",
       glibc_frame},
  };
  return all;
}

}  // namespace

std::vector<LogFrame> find_frames(std::string_view line) {
  std::vector<LogFrame> frames;
  for (const Form& form : forms()) {
    form.find_all(line, frames);
    if (!frames.empty()) {
      break;
    }
  }
  return frames;
}

}  // namespace symbolicate::logs
