#include "formats/profiles/apple/backtraces.h"

#include "base/scan.h"

namespace symbolicate::apple {

std::string backtrace_title(std::string_view line) {
  constexpr std::size_t longest_title = 120;
  take_while(line, [](char c) { return c == '*' || is_blank(c); });
  consume_suffix(line, ":");
  const std::string words = to_lower(line.substr(0, longest_title));
  const bool is_title = contains(words, "backtrace") || contains(words, "call stack") ||
                        contains(words, "stack trace") || words.starts_with("enqueued from");
  return is_title && line.size() <= longest_title ? std::string(line) : "";
}

std::optional<std::vector<std::string>> parse_address_list(std::string_view line) {
  consume_prefix(line, "(");
  consume_suffix(line, ")");
  std::vector<std::string> frames;
  for (std::string_view word; !(word = take_word(line)).empty();) {
    if (!word.starts_with("0x") || !parse_hex(word)) {
      return std::nullopt;
    }
    frames.push_back("??? " + std::string(word));
  }
  return frames;
}

}  // namespace symbolicate::apple
