#include "formats/profiles/perf/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/text_stream.h"
#include "formats/profiles/perf/frames.h"

namespace symbolicate {
namespace perf {
namespace {

bool is_clock(std::string_view event) {
  return event.starts_with("cpu-clock") || event.starts_with("task-clock");
}

/// The frame that ends the line of a sample without a call chain, as against a tracepoint's text.
bool has_own_frame(const Header& header) {
  const auto frame = header.rest.empty() ? std::nullopt : parse_frame(header.rest);
  return frame && (!frame->dso.empty() || !contains(header.rest, "="));
}

/// Whether there is a sample or a record, and most lines from there on are perf's.
bool is_mostly_perf(std::string_view head, bool skips_preamble) {
  std::size_t ours = 0;
  std::size_t others = 0;
  bool certain = false;
  while (!head.empty()) {
    const auto line = take_until(head, '\n');
    const auto text = trim(line);
    if (text.empty() || text.starts_with('#') || parse_build_id(text)) {
      continue;
    }
    if (const auto header = parse_header(text)) {
      ++ours;
      certain |= header->is_record() || (has_own_frame(*header) && text.ends_with(')'));
    } else if (ours > 0 && parse_frame(text)) {
      ++ours;
      certain = true;
    } else if (ours > 0 ? !is_blank(line[0]) : !skips_preamble) {
      ++others;
    }
  }
  return certain && ours > others;
}

class ScriptReader {
 public:
  Profile read(PeekStream& stream) && {
    LineReader lines(stream);
    while (const auto line = lines.next()) {
      if (lines.ending().empty() && is_cut(trim(*line))) {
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
    std::uint64_t nanoseconds;
    double period;
    ThreadIndex thread;
    StackIndex stack;
    Index event;
  };

  /// For the last line, if nothing ends it.
  [[nodiscard]] bool is_cut(std::string_view text) const {
    if (text.empty() || text.ends_with(')') || parse_build_id(text)) {
      return false;
    }
    return !after_frame_ || parse_source_line(text).line == 0;
  }

  bool add_line(std::string_view line) {
    std::string_view text = line;
    skip_blanks(text);
    skip_last_blanks(text);
    const bool after_frame = std::exchange(after_frame_, false);
    const bool after_blank = std::exchange(after_blank_, text.empty());
    if (after_blank_) {
      return true;  // The next header ends a sample, so pasted blank lines do no harm.
    }
    // Commands such as "cc1" look like addresses, so only a tab proves a frame.
    if (line[0] != '\t') {
      if (text[0] == '#') {
        return true;
      }
      if (const auto header = parse_header(text)) {
        return add_header(*header);
      }
      if (const auto listed = parse_build_id(line)) {
        frames_.add_build_id(*listed);
        return true;
      }
    }
    if (!open_) {
      return text.starts_with("PERF_RECORD_");
    }
    // After a damaged header, the frames that follow belong to no sample that we know.
    if (after_blank && frames_are_indented_ && !is_blank(line[0])) {
      close_sample();
      return false;
    }
    if (const Index frame = frames_.add(text, true); frame != no_index) {
      frames_are_indented_ = is_blank(line[0]);
      if (std::exchange(has_own_frame_, false)) {
        chain_.clear();
      }
      chain_.push_back(frame);
      return after_frame_ = true;
    }
    if (after_frame && line[0] != '\t' &&
        (text.ends_with(']') || contains(text, ":") || text.ends_with("(inlined)"))) {
      frames_.add_source(chain_.back(), text);
      return true;
    }
    return false;
  }

  bool add_header(const Header& header) {
    close_sample();
    started_ = true;
    if (header.is_record()) {
      return tasks_.add_record(header.rest);
    }
    sample_ = {header.nanoseconds,
               header.period ? static_cast<double>(*header.period) : no_value,
               tasks_.thread_of(header),
               {},
               events_.intern(header.event)};
    open_ = true;
    chain_.clear();
    const Index frame = has_own_frame(header) ? frames_.add(header.rest, false) : no_index;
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

  /// The event to count: one that measures time if there is one, else the commonest.
  Index choose_event() {
    std::vector<std::pair<bool, std::size_t>> ranks;
    for (const std::string_view event : events_) {
      ranks.emplace_back(is_clock(event) || contains(event, "cycles"), 0);
    }
    for (const Sample& sample : samples_) {
      ++ranks[sample.event].second;
    }
    const auto chosen = static_cast<Index>(std::ranges::max_element(ranks) - ranks.begin());
    if (ranks.size() > 1) {
      recording_.note("several-events",
                      fmt::format("its {} samples are those of {}; {} of other events are markers",
                                  ranks[chosen].second, events_[chosen],
                                  samples_.size() - ranks[chosen].second));
    }
    return chosen;
  }

  void add_samples() {
    const Index chosen = choose_event();
    const std::string_view event = events_[chosen];
    const auto first = std::ranges::find(samples_, chosen, &Sample::event);
    Meta& meta = recording_.profile.meta;
    if (first != samples_.end() && first->period > 0) {
      meta.cpu_delta_unit = is_clock(event)             ? "ns"
                            : contains(event, "cycles") ? "variable CPU cycles"
                                                        : "";
      meta.interval = is_clock(event) ? first->period / 1e6 : 0;
    }
    const auto zero = std::ranges::min(samples_, {}, &Sample::nanoseconds).nanoseconds;
    for (const Sample& sample : samples_) {
      const double time = static_cast<double>(sample.nanoseconds - zero) / 1e6;
      Thread& thread = recording_.profile.threads[sample.thread];
      if (sample.event != chosen) {
        thread.markers.push_back({.start = time,
                                  .data = R"({"type":"PerfEvent"})",
                                  .name = thread.marker_strings.intern(events_[sample.event]),
                                  .cause = CauseIndex(thread.causes.size())});
        thread.causes.push_back({.stack = sample.stack, .time = time});
        continue;
      }
      recording_.sample(sample.thread, sample.stack, time);
      if (!meta.cpu_delta_unit.empty()) {
        thread.samples.cpu_delta.push_back(sample.period);
      }
    }
  }

  Profile finish() {
    recording_.profile.meta.product = "perf";
    recording_.profile.meta.interval = 0;
    if (!samples_.empty()) {
      add_samples();
      samples_ = std::vector<Sample>();
    }
    if (tasks_.lost_events() > 0) {
      recording_.warn("lost-events", fmt::format("perf lost {} events", tasks_.lost_events()));
    }
    frames_.settle();
    return std::move(recording_).finish();
  }

  Recording recording_;
  Tasks tasks_{recording_};
  Frames frames_{recording_, tasks_};
  StringTable events_;
  std::vector<Sample> samples_;

  Sample sample_{};
  std::vector<Index> chain_;
  bool started_ = false;  ///< Text above the first header is passed over.
  bool open_ = false;     ///< `sample_` is taking frames.
  bool has_own_frame_ = false;
  bool after_frame_ = false;
  bool after_blank_ = false;
  bool frames_are_indented_ = false;
};

}  // namespace
}  // namespace perf

bool is_perf_script(std::string_view head) { return perf::is_mostly_perf(head, true); }

std::optional<Profile> read_perf_script(PeekStream& stream, const ReadContext& context) {
  if (!perf::is_mostly_perf(stream.head(), context.named_by_user)) {
    return std::nullopt;
  }
  return perf::ScriptReader().read(stream);
}

}  // namespace symbolicate
