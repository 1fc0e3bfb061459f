#include "formats/profiles/perf/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/bytes/text_stream.h"
#include "formats/profiles/perf/frames.h"
#include "formats/profiles/perf/metrics.h"
#include "formats/profiles/perf/style.h"

namespace symbolicate {
namespace perf {
namespace {

/// "FILE:LINE", or "DSO[OFFSET]" where perf found no line.
bool is_source_line(std::string_view text) {
  return text.ends_with(']') || text.ends_with("(inlined)") ||
         (contains(text, ":") && !contains(text, ": ") && !text.ends_with(':'));
}

/// Without times, this is all that tells a source line from a header.
bool is_indented_as_source(std::string_view line) {
  return line.starts_with("  ") && !is_blank(line[2]) &&
         parse_untimed_header(line).own_frame().empty();
}

class ScriptReader {
 public:
  ScriptReader(Style style, const FileFinder* finder) : style_(style), finder_(finder) {}

  Profile read(PeekStream& stream) && {
    LineReader lines(stream);
    while (const auto line = lines.next()) {
      if (lines.ending().empty() && is_cut(*line)) {
        open_ &= has_own_frame_ || after_blank_;  // Else the cut is in its call chain.
        recording_.warn(
            truncated_code,
            fmt::format("it ends inside line {}; that sample was dropped", lines.number()));
      } else if (!add_line(*line) && started_) {
        recording_.damaged(lines.number(), "it is neither a sample, a frame nor a record");
      }
    }
    close_sample();
    return finish();
  }

 private:
  struct Sample {
    std::uint64_t nanoseconds = 0;
    double period = no_value;
    ThreadIndex thread{};
    StackIndex stack{};
    Index event = 0;
  };

  /// For the last line, if nothing ends it.
  [[nodiscard]] bool is_cut(std::string_view line) const {
    const std::string_view text = trim(line);
    if (text.empty() || text.ends_with(')') || parse_build_id(text) || is_other_field(line)) {
      return false;
    }
    return !after_frame_ || parse_source_line(text).line == 0;
  }

  /// False for a line that makes no sense.
  bool add_line(std::string_view line) {
    std::string_view text = line;
    skip_blanks(text);
    skip_last_blanks(text);
    const bool after_frame = std::exchange(after_frame_, false);
    const bool after_blank = std::exchange(after_blank_, text.empty());
    // The next header ends a sample, so pasted blank lines do no harm.
    // Commands such as "cc1" look like addresses, so only a tab proves a frame.
    if (text.empty() || line[0] == '\t') {
      return text.empty() || (!text.ends_with(')') && is_other_field(line)) ||
             add_frame(line, text, after_blank);
    }
    if (text[0] == '#' || text[0] == '|') {  // A comment, or a line of source code.
      return true;
    }
    if (const auto header = style_ == Style::timed ? parse_timed_header(text) : std::nullopt) {
      return add_header(*header);
    }
    if (const auto listed = parse_build_id(line)) {
      placer_.add_build_id(*listed);
      return true;
    }
    if (text.starts_with("PERF_RECORD_")) {
      return add_header({.rest = text});
    }
    return is_other_field(line) || add_untabbed_line(line, text, after_frame, after_blank);
  }

  bool add_untabbed_line(std::string_view line, std::string_view text, bool after_frame,
                         bool after_blank) {
    const bool is_frame = parse_frame(text).has_value();
    const bool has_tabs = !chain_.empty() && !has_own_frame_ && indent_ == '\t';
    if (open_ && has_tabs && !after_blank && is_frame && line.size() >= address_width &&
        parse_hex(trim(line.substr(0, address_width)))) {
      return true;  // A physical address, below the call chain.
    }
    if (const std::string_view source = without_later_fields(text);
        open_ && after_frame && is_source_line(source) &&
        (style_ == Style::timed ? !is_frame : is_indented_as_source(line))) {
      frames_.add_source(chain_.back(), source);
      return true;
    }
    if (style_ != Style::timed) {
      return add_header(parse_untimed_header(line));
    }
    // Pasting may have changed the frames' indent, but not from one sample to the next.
    if (is_frame && !(after_blank && is_blank(indent_) && indent_ != line[0])) {
      return add_frame(line, text, after_blank);
    }
    close_sample();  // It may be a damaged header, whose frames must not join the sample before.
    return false;
  }

  bool add_frame(std::string_view line, std::string_view text, bool after_blank) {
    if (style_ == Style::headerless && (after_blank || !open_)) {
      add_header({});
    }
    const Index frame = open_ ? frames_.add(text, true) : no_index;
    if (frame == no_index) {
      return false;
    }
    indent_ = line[0];
    if (std::exchange(has_own_frame_, false)) {
      chain_.clear();
    }
    has_chains_[sample_.event] = true;
    chain_.push_back(frame);
    return after_frame_ = true;
  }

  bool add_header(const Header& header) {
    close_sample();
    started_ = true;
    if (const std::string_view record = header.record(); !record.empty()) {
      return records_.add(record);
    }
    sample_ = {.nanoseconds = header.nanoseconds.value_or(0),
               .period = header.period ? static_cast<double>(*header.period) : no_value,
               .thread = records_.thread_of(header),
               .event = events_.intern(header.event)};
    open_ = true;
    chain_.clear();
    has_chains_.resize(events_.size());
    // Beside a call chain, an address on the header's line is that of data.
    const std::string_view own = has_chains_[sample_.event] ? "" : header.own_frame();
    const Index frame = own.empty() ? no_index : frames_.add(own, false);
    after_frame_ = has_own_frame_ = frame != no_index;
    if (has_own_frame_) {
      chain_.push_back(frame);
    }
    return true;
  }

  void close_sample() {
    if (std::exchange(open_, false)) {
      sample_.stack = frames_.stack(chain_, recording_.profile.threads[sample_.thread].process);
      samples_.push_back(sample_);
    }
  }

  void add_samples() {
    std::vector<EventUse> uses(events_.size());
    std::uint64_t first = latest_real_time;
    std::uint64_t last = 0;
    for (const Sample& sample : samples_) {
      if (EventUse& use = uses[sample.event]; use.samples++ == 0) {
        use.spelling = events_[sample.event];
        use.first_period = sample.period;
      }
      first = std::min(first, sample.nanoseconds);
      last = sample.nanoseconds < latest_real_time ? std::max(last, sample.nanoseconds) : last;
    }
    Metrics metrics(recording_, tracker_, uses);
    for (const Sample& sample : std::exchange(samples_, {})) {
      const std::uint64_t elapsed = std::max(std::min(sample.nanoseconds, last), first) - first;
      metrics.add_sample(sample.event, sample.thread, sample.stack,
                         static_cast<double>(elapsed) / 1e6, sample.period);
    }
  }

  Profile finish() {
    recording_.profile.meta.product = "perf";
    recording_.profile.meta.interval = 0;
    recording_.profile.meta.has_times = style_ == Style::timed;
    add_samples();
    if (records_.lost_events() > 0) {
      recording_.warn("lost-events", fmt::format("perf lost {} events", records_.lost_events()));
    }
    frames_.finish();
    return std::move(recording_).finish();
  }

  Style style_;
  const FileFinder* finder_;
  Recording recording_;
  Tracker tracker_{recording_};
  Records records_{tracker_};
  Placer placer_{tracker_, records_, finder_};
  Frames frames_{recording_, tracker_, placer_};
  StringTable events_;
  std::vector<bool> has_chains_;  ///< By event.
  std::vector<Sample> samples_;

  Sample sample_{};
  std::vector<Index> chain_;
  bool started_ = false;  ///< Text above the first header is passed over.
  bool open_ = false;     ///< `sample_` is taking frames.
  bool has_own_frame_ = false;
  bool after_frame_ = false;
  bool after_blank_ = false;
  char indent_ = 0;  ///< What the last frame of a call chain began with.
};

}  // namespace
}  // namespace perf

bool is_perf_script(std::string_view head) { return perf::style_of(head, true).has_value(); }

std::optional<Profile> read_perf_script(PeekStream& stream, const ReadContext& context) {
  const auto style = perf::style_of(stream.head(), context.named_by_user);
  if (!style) {
    return std::nullopt;
  }
  return perf::ScriptReader(*style, context.finder).read(stream);
}

}  // namespace symbolicate
