#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/bytes/text_stream.h"
#include "base/scan.h"
#include "formats/profiles/gperftools/reader.h"
#include "formats/profiles/gperftools/stacks.h"
#include "formats/profiles/pprof/reader.h"
#include "model/damage.h"
#include "symbolicate/error.h"

namespace symbolicate::gperftools {
namespace {

constexpr std::string_view tcmalloc_start = "heap profile:";
constexpr std::string_view jemalloc_start = "heap_v2/";

/// The functions by which a program enters an allocator. What they call is of no interest.
constexpr std::string_view allocator_functions =
    "(__libc_|tc_|je_|_rjem_|malloc_zone_)?"
    "([cmv]alloc|pvalloc|realloc|(posix_)?memalign|aligned_alloc|[mrx]allocx|malloc_default)|"
    "tc_new.*|operator new(\\[\\])?|(void\\* )?(newImpl|fallback_impl).*|"
    "(je_)?prof_(backtrace|tctx_create).*|(tcmalloc|TCMalloc).*|"
    "runtime\\.(malloc(gc)?|newobject|newarray)";

struct Amount {
  std::uint64_t objects = 0;
  std::uint64_t bytes = 0;

  bool operator==(const Amount&) const = default;
};
struct Amounts {
  Amount in_use;
  Amount allocated;
};

/// Takes "N: B [N: B]", however it is spaced.
std::optional<Amounts> take_amounts(std::string_view& text) {
  std::array<std::uint64_t, 4> numbers{};
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    skip_blanks(text);
    const auto number = take_decimal(text);
    skip_blanks(text);
    if (!number || !consume_prefix(text, std::string_view(":[:]").substr(index, 1))) {
      return std::nullopt;
    }
    numbers[index] = *number;
  }
  skip_blanks(text);
  return Amounts{{numbers[0], numbers[1]}, {numbers[2], numbers[3]}};
}

/// The allocator's frames at the top of a stack, which its stripped library would never name.
void remove_allocator_libraries(pprof::Message& message) {
  std::vector<bool> is_allocator;
  is_allocator.reserve(message.locations.size());
  for (const pprof::Location& it : message.locations) {
    const auto name = it.mapping == no_index
                          ? std::string_view()
                          : base_name(message.strings[message.mappings[it.mapping].path]);
    is_allocator.push_back(name.starts_with("libjemalloc.") || name.starts_with("libtcmalloc"));
  }
  std::vector<Index>& items = message.stacks.items;
  std::size_t next = 0;
  std::size_t kept = 0;
  for (std::size_t& end : message.stacks.ends) {
    while (next + 1 < end && is_allocator[items[next]]) {
      ++next;
    }
    while (next < end) {
      items[kept++] = items[next++];
    }
    end = kept;
  }
}

class HeapReader {
 public:
  explicit HeapReader(Stream& stream) : lines_(stream) {}

  Profile read(const ReadContext& context) {
    read_header();
    while (const auto line = lines_.next()) {
      const std::string_view text = trim(*line);
      if (lines_.ending().empty() && !text.empty() && !may_be_whole(text)) {
        is_cut_ = true;
      } else if (text == "MAPPED_LIBRARIES:" || text == "--- Memory map: ---") {
        has_map_ = true;
      } else if (!text.empty() && !text.starts_with('#') &&
                 !(has_map_ ? stacks_.add_map_line(text) : add_line(text))) {
        damaged_.add(lines_.number(), has_map_ ? "it is no mapping" : "it is no stack");
      }
    }
    damaged_.finish();
    if (is_cut_ || (expects_map_ && !has_map_)) {
      if (message_.sample_count() == 0) {
        throw Error("cut short before its first stack");
      }
      warnings_.push_back(
          {truncated_code,
           fmt::format("cut short at line {}, before the end of its memory map", lines_.number())});
    }
    stacks_.place_addresses();
    remove_allocator_libraries(message_);
    return pprof::to_profile(std::move(message_), std::move(warnings_), context.for_pprof);
  }

 private:
  /// The map ends with the kernel's own pages, so a file that lacks only its last newline is whole.
  [[nodiscard]] bool may_be_whole(std::string_view last_line) const {
    return has_map_ && last_line.ends_with(']');
  }

  std::string_view next_header_line() {
    for (;;) {
      const auto line = lines_.next();
      if (!line || !trim(*line).empty()) {
        return trim(line.value_or(""));
      }
    }
  }

  void read_header() {
    std::string_view text = next_header_line();
    if (consume_prefix(text, jemalloc_start)) {
      const auto rate = parse_decimal(text);
      text = next_header_line();
      const auto totals = consume_prefix(text, "t*:") ? take_amounts(text) : std::nullopt;
      if (!rate || !totals) {
        throw Error("its header lacks the sampling rate, or the totals that follow it");
      }
      is_jemalloc_ = true;
      return declare_types(*rate, totals->allocated != Amount{});
    }
    consume_prefix(text, tcmalloc_start);
    const auto totals = take_amounts(text);
    if (!totals || !consume_prefix(text, "@")) {
      throw Error("line 1: expected the totals, as in \"heap profile: 1: 8 [1: 8] @ heapprofile\"");
    }
    const std::string_view kind = trim(take_until(text, '/'));
    const auto rate = parse_decimal(text);
    const bool is_sampled = kind == "heap" || kind == "heap_v2" || kind == "heapz_v2";
    if (is_sampled ? !rate
                   : kind != "heapprofile" && !kind.starts_with("growth") &&
                         !kind.starts_with("fragmentation")) {
      throw Error(
          fmt::format("line 1: the sampling of a heap profile of the kind \"{:.40}\" is "
                      "not known",
                      kind));
    }
    // Go writes "heap", twice its rate, and no map.
    expects_map_ = kind != "heap";
    declare_types(is_sampled ? rate.value_or(0) / (kind == "heap" ? 2 : 1) : 1,
                  totals->allocated != Amount{} && totals->allocated != totals->in_use);
  }

  /// The types have the names that pprof gives them.
  void declare_types(std::uint64_t rate, bool has_allocated) {
    rate_ = static_cast<double>(rate);
    has_allocated_ = has_allocated;
    const auto declare = [&](const std::string& prefix) {
      message_.sample_types.push_back(message_.value_type(prefix + "objects", "count"));
      message_.sample_types.push_back(message_.value_type(prefix + "space", "bytes"));
    };
    if (has_allocated) {
      declare("alloc_");
    }
    declare(has_allocated || is_jemalloc_ ? "inuse_" : "");
    message_.period_type = message_.value_type("space", "bytes");
    message_.period = static_cast<std::int64_t>(rate);
    message_.drop_frames = message_.strings.intern(allocator_functions);
    size_label_ = message_.strings.intern("bytes");
  }

  /// tcmalloc has "AMOUNTS @ STACK". jemalloc has "@ STACK", then "t*: AMOUNTS", and then the
  /// same for each thread.
  bool add_line(std::string_view text) {
    if (!is_jemalloc_) {
      const auto amounts = take_amounts(text);
      return amounts && parse_stack(text) && add_sample(*amounts);
    }
    if (consume_prefix(text, "t*:")) {
      const auto amounts = take_amounts(text);
      return amounts && std::exchange(has_stack_, false) && add_sample(*amounts);
    }
    return text.starts_with('t') || text.starts_with("f:") || parse_stack(text);
  }

  bool parse_stack(std::string_view text) {
    addresses_.clear();
    has_stack_ = consume_prefix(text, "@");
    for (skip_blanks(text); has_stack_ && !text.empty(); skip_blanks(text)) {
      consume_prefix(text, "0x");
      const auto [end, error] =
          std::from_chars(text.data(), text.data() + text.size(), addresses_.emplace_back(), 16);
      text.remove_prefix(static_cast<std::size_t>(end - text.data()));
      has_stack_ = error == std::errc();
    }
    return has_stack_;
  }

  bool add_sample(const Amounts& amounts) {
    for (const std::uint64_t address : addresses_) {
      stacks_.add_frame(nudge(address));
    }
    if (has_allocated_) {
      add_values(amounts.allocated);
    }
    add_values(amounts.in_use);
    if (const Amount& it = amounts.in_use.objects != 0 ? amounts.in_use : amounts.allocated;
        it.objects != 0) {
      const auto size = static_cast<std::int64_t>(it.bytes / it.objects);
      message_.labels.items.push_back({.key = size_label_, .number = size});
    }
    message_.close_sample();
    return true;
  }

  /// Sampling is a Poisson process over bytes, so an object of S bytes is seen with the
  /// probability 1 - exp(-S / rate).
  void add_values(const Amount& amount) {
    const auto objects = static_cast<double>(amount.objects);
    const auto bytes = static_cast<double>(amount.bytes);
    const bool is_sampled = rate_ > 1 && amount.objects != 0 && amount.bytes != 0;
    const double scale = is_sampled ? 1 / (1 - std::exp(-bytes / objects / rate_)) : 1;
    for (const double value : {objects * scale, bytes * scale}) {
      // pprof cuts fractions off; jeprof adds them up.
      const double whole = is_jemalloc_ ? std::round(value) : value;
      message_.values.push_back(static_cast<std::int64_t>(std::fmin(whole, 9e18)));
    }
  }

  LineReader lines_;
  Stacks stacks_;
  pprof::Message& message_ = stacks_.message;
  std::vector<Warning> warnings_;
  DamagedLines damaged_{warnings_};
  std::vector<std::uint64_t> addresses_;
  double rate_ = 1;  ///< The mean bytes between samples.
  pprof::Text size_label_ = 0;
  bool is_jemalloc_ = false;
  bool has_allocated_ = false;
  bool has_stack_ = false;
  bool expects_map_ = true;
  bool has_map_ = false;
  bool is_cut_ = false;
};

}  // namespace

bool is_heap_profile(std::string_view head) {
  return trim(head).starts_with(tcmalloc_start) || trim(head).starts_with(jemalloc_start);
}

std::optional<Profile> read_heap_profile(PeekStream& stream, const ReadContext& context) {
  return HeapReader(stream).read(context);
}

}  // namespace symbolicate::gperftools
