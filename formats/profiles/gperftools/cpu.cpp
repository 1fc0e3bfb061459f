#include <fmt/core.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "base/text.h"
#include "formats/profiles/gperftools/reader.h"
#include "formats/profiles/gperftools/stacks.h"
#include "formats/profiles/pprof/reader.h"
#include "symbolicate/error.h"

namespace symbolicate::gperftools {
namespace {

/// The machine words of the profiled program.
struct Words {
  std::string_view bytes;
  std::size_t width = 8;
  bool is_big_endian = false;

  [[nodiscard]] std::size_t size() const { return bytes.size() / width; }
  std::uint64_t operator[](std::size_t index) const {
    using namespace boost::endian;
    const auto* const word = reinterpret_cast<const unsigned char*>(bytes.data() + index * width);
    if (width == 8) {
      return is_big_endian ? load_big_u64(word) : load_little_u64(word);
    }
    return is_big_endian ? load_big_u32(word) : load_little_u32(word);
  }
};

/// The header is 0, 3, the version (1 for Java), the period in microseconds, 0.
constexpr std::size_t header_words = 5;

std::optional<Words> words_of(std::string_view bytes) {
  for (const Words words : {Words{bytes, 8, false}, Words{bytes, 4, false}, Words{bytes, 8, true},
                            Words{bytes, 4, true}}) {
    if (words.size() >= header_words && words[0] == 0 && words[1] == 3 && words[2] <= 1 &&
        words[3] != 0 && words[4] == 0) {
      return words;
    }
  }
  return std::nullopt;
}

/// Old unwinders left the signal's trampoline below the leaf of every stack. pprof removes any
/// caller that nearly all stacks share, and with it the `main` of a program with one hot function.
bool is_signal_trampoline(const pprof::Message& message, const pprof::Location& location) {
  if (location.mapping == no_index) {
    return false;
  }
  const auto name = base_name(message.strings[message.mappings[location.mapping].path]);
  const bool is_libc =
      name.starts_with("libc.") || name.starts_with("libc-") || name.starts_with("libpthread");
  constexpr std::uint64_t function_alignment = 16;
  return name == "[vdso]" || (is_libc && (location.address + 1) % function_alignment == 0);
}

/// Removes a second frame that is the trampoline, or that repeats the leaf.
void remove_false_callers(pprof::Message& message) {
  std::vector<std::size_t> as_second(message.locations.size());
  const std::size_t samples = message.sample_count();
  for (std::size_t sample = 0; sample < samples; ++sample) {
    if (const auto stack = message.stacks[sample]; stack.size() > 1) {
      ++as_second[stack[1]];
    }
  }
  std::vector<Index>& items = message.stacks.items;
  std::size_t start = 0;
  std::size_t kept = 0;
  for (std::size_t& end : message.stacks.ends) {
    std::size_t next = start + 1;
    if (next < end && as_second[items[next]] >= samples - samples / 32 &&
        is_signal_trampoline(message, message.locations[items[next]])) {
      ++next;
    }
    if (next < end &&
        message.locations[items[next]].address + 1 == message.locations[items[start]].address) {
      ++next;
    }
    for (std::size_t at = start; at < end; at = at == start ? next : at + 1) {
      items[kept++] = items[at];
    }
    start = std::exchange(end, kept);
  }
}

}  // namespace

bool is_cpu_profile(std::string_view head) { return words_of(head).has_value(); }

std::optional<Profile> read_cpu_profile(PeekStream& stream, const ReadContext& context) {
  const Buffer bytes = read_all(stream);
  const Words words = words_of(bytes.view()).value_or(Words{});
  if (words[2] != 0) {
    throw Error("it is a Java profile of gperftools; convert it with: pprof -proto");
  }
  Stacks stacks;
  pprof::Message& message = stacks.message;
  const std::uint64_t period = words[3] * 1000;
  message.sample_types = {message.value_type("samples", "count"),
                          message.value_type("cpu", "nanoseconds")};
  message.period_type = message.sample_types.back();
  message.period = static_cast<std::int64_t>(period);
  message.stacks.items.reserve(words.size());

  // Each entry is a count, a depth and a stack. The last is 0, 1, 0.
  std::size_t at = header_words;
  bool has_ended = false;
  while (!has_ended && at + 2 <= words.size() && words[at + 1] <= words.size() - at - 2) {
    const std::uint64_t count = words[at];
    const std::uint64_t depth = words[at + 1];
    has_ended = count == 0 && depth == 1 && words[at + 2] == 0;
    if (!has_ended) {
      for (std::size_t level = 0; level < depth; ++level) {
        stacks.add_frame(level == 0 ? words[at + 2] : nudge(words[at + 2 + level]));
      }
      message.values.push_back(static_cast<std::int64_t>(count));
      message.values.push_back(static_cast<std::int64_t>(count * period));
      message.close_sample();
    }
    at += 2 + depth;
  }

  std::vector<Warning> warnings;
  std::string_view maps = has_ended ? bytes.view().substr(at * words.width) : "";
  if (!has_ended && message.sample_count() == 0) {
    throw Error("cut short before its first sample");
  }
  if (!has_ended || (!maps.empty() && !maps.ends_with('\n'))) {
    warnings.push_back({truncated_code, fmt::format("cut short after {} stacks, before the end of "
                                                    "the memory map that places their addresses",
                                                    message.sample_count())});
    maps = maps.substr(0, maps.rfind('\n') + 1);
  }
  while (!maps.empty()) {
    stacks.add_map_line(take_until(maps, '\n'));
  }
  stacks.place_addresses();
  remove_false_callers(message);
  return pprof::to_profile(std::move(message), std::move(warnings), context.for_pprof);
}

}  // namespace symbolicate::gperftools
