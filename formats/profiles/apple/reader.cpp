#include "formats/profiles/apple/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/text_stream.h"
#include "formats/profiles/apple/backtraces.h"
#include "formats/profiles/apple/recognise.h"
#include "formats/profiles/apple/report_tree.h"
#include "formats/profiles/apple/rewriter.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace apple {
namespace {

constexpr std::size_t no_column = ~std::size_t{0};

/// "1 millisecond" or "100ms", in milliseconds. Nothing for steps of bytes, cycles or wakeups.
std::optional<double> parse_interval(std::string_view text) {
  const auto number = parse_real(take_while(text, [](char c) { return is_digit(c) || c == '.'; }));
  const auto unit = take_word(text);
  const double scale = unit.starts_with("micro") || unit.starts_with("us")   ? 0.001
                       : unit.starts_with("milli") || unit.starts_with("ms") ? 1
                       : unit.starts_with("sec") || unit == "s"              ? 1000
                                                                             : 0;
  return number && *number * scale > 0 && *number < 1e9 ? std::optional(*number * scale)
                                                        : std::nullopt;
}

/// The three reports are alike: for each process some keys, its threads, then its images.
class ReportReader {
 public:
  ReportReader(ReportKind kind, bool for_rewriting)
      : kind_(kind), tree_(recording_, frames_, for_rewriting ? &uses_ : nullptr) {
    meta().has_times = false;
    meta().samples_idle_threads = true;
  }

  void read(Stream& stream) {
    LineReader lines(stream);
    while (const auto line = lines.next()) {
      number_ = lines.number();
      unended_ = lines.ending().empty();
      add_line(*line);
    }
    doubt_if_incomplete();
    close_thread();
    if (recording_.profile.threads.empty()) {
      throw Error(fmt::format("the report ends at line {}, before its first thread", number_));
    }
  }

  /// `text` is the whole report, if it is to be rewritten.
  Profile finish(std::shared_ptr<const Buffer> text) && {
    if (text) {
      recording_.profile.rewriter = make_rewriter(std::move(text), kind_, uses_, frames_);
    }
    meta().product = recording_.profile.processes.front().name;
    frames_.fill();
    Profile profile = std::move(recording_).finish();
    if (!seen_images_) {
      profile.warnings.push_back(
          {truncated_code, fmt::format("it ends at line {}, before the Binary Images that identify "
                                       "its modules",
                                       number_)});
    } else if (cut_ || (in_images_ && frames_.lacks_images())) {
      profile.warnings.push_back(
          {truncated_code, fmt::format("it ends at line {}, and its list of Binary Images is "
                                       "incomplete",
                                       number_)});
    }
    return profile;
  }

 private:
  Meta& meta() { return recording_.profile.meta; }

  void add_counted_line(const CountedLine& line) {
    const auto thread = kind_ == ReportKind::sample ? parse_thread(line.text, kind_) : std::nullopt;
    if (thread) {
      open_thread(*thread, line.number);
    } else if (is_threadless(line) || (stray_line_ == 0 && tree_.is_open())) {
      kind_ == ReportKind::crash ? add_numbered_frame(line) : add_tree_line(line);
    } else if (stray_line_ != 0 && parse_frame(line.text, kind_).address != no_address) {
      if (!title_.empty()) {
        open_backtrace();
        return add_numbered_frame(line);
      }
      recording_.damaged(stray_line_, "it is not a thread, so the frames below it have none");
      doubt_if_incomplete();
      close_thread();
    }
  }

  void add_line(std::string_view line) {
    if (const auto counted = parse_counted(line, kind_)) {
      after_blank_ = false;
      add_counted_line(*counted);
      return;
    }
    const auto text = trim(line);
    const bool after_blank = std::exchange(after_blank_, text.empty());
    if (text.empty() || add_heading(text)) {
      return;
    }
    if (const auto image = in_images_ ? parse_image(text) : std::nullopt) {
      // A line that is cut before its UUID would leave a module to be matched by name alone.
      cut_ = unended_ && (image->id.debug_id.empty() || !contains(image->id.path, "/"));
      if (!cut_) {
        frames_.add_image(process_, *image);
      }
    } else if (in_images_ &&
               (text.starts_with("0x") || text.starts_with("*0x") || (unended_ && !after_blank))) {
      damaged("it is not an image");
    } else if (in_images_) {
      in_images_ = !after_blank;
    } else if (text.starts_with('<') || (kind_ == ReportKind::crash && add_backtrace_line(text))) {
      return;  // The first tells the state of a thread.
    } else if (!tree_.is_open() || stray_line_ != 0 || (after_blank && !unended_)) {
      stray_line_ = number_;
      title_.clear();
    } else {
      damaged("it is neither a thread nor a frame");
    }
  }

  /// A line of a crash report that belongs to a stack, though it is no numbered frame.
  bool add_backtrace_line(std::string_view text) {
    if (is_recursion_note(text) && !backtrace_.empty() && stray_line_ == 0) {
      if (contains(text, "ELIDED")) {
        backtrace_.emplace_back(frames_.add(elided_recursion), 0);
      }
      return true;
    }
    const auto list =
        in_list_ || text.starts_with('(') || text == ")" ? parse_address_list(text) : std::nullopt;
    if (list) {
      const bool has_stack =
          tree_.is_open() && stray_line_ == 0 && (in_list_ || backtrace_.empty());
      if (!list->empty() && !has_stack) {
        open_backtrace();
      }
      for (const std::string& frame : *list) {
        backtrace_.emplace_back(frames_.add(frame), 0);
      }
      in_list_ = !list->empty();
      if (text.ends_with(')')) {
        close_thread();
      }
      return true;
    }
    if (std::string title = backtrace_title(text); !title.empty()) {
      title_ = std::move(title);
      stray_line_ = number_;
      return true;
    }
    return false;
  }

  void open_backtrace() {
    open_thread({.name = title_.empty() ? "Backtrace" : title_, .all_callers = true}, std::nullopt);
  }

  bool add_heading(std::string_view text) {
    if (kind_ != ReportKind::sample) {
      if (const auto thread = parse_thread(text, kind_)) {
        open_thread(*thread, std::nullopt);
        return true;
      }
    }
    if (consume_prefix(text, "Analysis of sampling ")) {
      const auto pid = text.rfind(" (pid ");
      name_process(text.substr(0, pid),
                   text_after(text.substr(std::min(pid, text.size())), "pid "));
      set_interval(parse_interval(text_after(text, ") every ")).value_or(1));
    } else if (text.starts_with("Process:") || text.starts_with("Powerstats for:")) {
      const bool is_powerstats = take_until(text, ':') != "Process";
      name_process(trim(text.substr(0, text.find(" ["))), text_after(text, " ["));
      threadless_ = is_powerstats;
    } else if (consume_prefix(text, "Steps:")) {
      set_interval(parse_interval(text_after(text, "(")));
      if (contains(text, " lost")) {
        recording_.warn("lost-events", "samples were lost: Steps: " + std::string(trim(text)));
      }
    } else if (consume_prefix(text, "Date/Time:")) {
      meta().start_time = meta().start_time == 0 ? parse_date(text) : meta().start_time;
    } else if (text.starts_with("Binary Images:")) {
      close_thread();
      current_process();
      in_images_ = seen_images_ = true;
    } else if (text == "Call graph:" || text.starts_with("Total number in stack") ||
               text.starts_with("Sort by top of") || text.starts_with("Heaviest stack") ||
               contains(text, " Thread State")) {
      close_thread();
    } else {
      return false;
    }
    return true;
  }

  void set_interval(std::optional<double> interval) {
    const bool differs = !recording_.profile.threads.empty() && interval != meta().interval;
    if (differs && meta().samples_measure_time) {
      recording_.warn("interval-changed",
                      "its reports were sampled at different intervals, so "
                      "their samples can be counted, but not taken for times");
    }
    meta().samples_measure_time &= interval && !differs;
    meta().interval = interval.value_or(1);
  }

  ProcessIndex current_process() {
    if (!process_) {
      process_ = recording_.add_process("", "0");
    }
    return process_;
  }

  void name_process(std::string_view name, std::string_view pid) {
    close_thread();
    if (!threads_.empty() || seen_images_) {
      process_ = {};
      threads_.clear();
    }
    in_images_ = false;
    Process& process = recording_.profile.processes[current_process()];
    process.name = name;
    process.pid = std::to_string(take_decimal(pid).value_or(0));
  }

  /// Microstackshots have one tree for a whole process, and only of threads that were running.
  bool is_threadless(const CountedLine& line) {
    if (!threadless_ || !contains(line.text, "[0x")) {
      return false;
    }
    meta().samples_idle_threads = false;
    open_thread({.name = "All threads"}, std::nullopt);
    return true;
  }

  void open_thread(const ThreadLine& line, std::optional<std::uint64_t> total) {
    close_thread();
    in_images_ = seen_images_ = threadless_ = false;
    // A thread is listed once for each dispatch queue that it served.
    ThreadIndex& index = threads_[line.tid.empty() ? line.name : line.tid];
    if (!index) {
      const std::string name =
          line.name.empty() ? std::string(trim("Thread " + line.tid)) : line.name;
      index = recording_.add_thread(current_process(), name, line.tid);
    }
    Thread& thread = recording_.profile.threads[index];
    thread.is_main |= line.is_main;
    thread.name += line.has_crashed ? " (crashed)" : "";
    if (!line.only_names) {
      tree_.open(index, kind_ == ReportKind::crash ? 1 : total, line.all_callers);
      root_column_ = skip_past_ = no_column;
    }
  }

  void doubt_if_incomplete() {
    if (kind_ != ReportKind::crash && (cut_ || tree_.is_incomplete())) {
      tree_.doubt();
    }
  }

  void close_thread() {
    stray_line_ = 0;
    title_.clear();
    in_list_ = false;
    for (; !backtrace_.empty(); backtrace_.pop_back()) {
      tree_.add(tree_.depth(), {.number = 1}, backtrace_.back().first, backtrace_.back().second);
    }
    tree_.close();
  }

  void add_numbered_frame(const CountedLine& line) {
    const Index text = frames_.add(line.text);
    if (frames_.address_of(text) == no_address || (unended_ && !contains(line.text, " + "))) {
      damaged("it is not a whole frame");
    } else {
      backtrace_.emplace_back(text, number_);
    }
  }

  /// Depth counts from the thread's first frame, since pasting loses the indent.
  void add_tree_line(const CountedLine& line) {
    if (line.column > skip_past_) {
      return;
    }
    skip_past_ = no_column;
    root_column_ = root_column_ == no_column ? line.column : root_column_;
    const std::size_t indent = line.column - root_column_;
    const Index text = frames_.add(line.text);
    if (line.column < root_column_ || indent % 2 != 0 || indent / 2 > tree_.depth()) {
      damaged("its indent does not fit the lines above", line.column);
    } else if (frames_.address_of(text) == no_address &&
               (line.text.empty() || contains(line.text, "[0x") ||
                (unended_ && !line.text.ends_with('>')))) {
      damaged("it is not a whole frame", line.column);
    } else if (!tree_.add(indent / 2, line, text, number_)) {
      damaged("it has more samples than its caller", line.column);
    }
  }

  /// Callees of a damaged line are skipped too, or they would pass for those of the line above.
  void damaged(std::string_view problem, std::size_t column = no_column) {
    if (unended_) {
      cut_ = true;
      return;
    }
    recording_.damaged(number_, problem);
    if (tree_.is_open() && kind_ != ReportKind::crash && root_column_ != no_column) {
      tree_.doubt();
      const std::size_t last = root_column_ + 2 * (std::max<std::size_t>(tree_.depth(), 1) - 1);
      skip_past_ = std::max(root_column_, std::min({column, last, skip_past_}));
    } else if (tree_.is_open() && kind_ == ReportKind::sample) {
      tree_.doubt();
      skip_past_ = 0;
    }
  }

  ReportKind kind_;
  Recording recording_;
  Frames frames_{recording_, kind_};
  std::vector<FrameUse> uses_;
  ReportTree tree_;

  ProcessIndex process_;
  std::map<std::string, ThreadIndex> threads_;  ///< Of that process, by id.
  /// A crashed thread's frames and their lines, innermost first.
  std::vector<std::pair<Index, std::uint64_t>> backtrace_;
  std::size_t root_column_ = no_column;
  std::size_t skip_past_ = no_column;
  std::uint64_t number_ = 0;
  /// Of the last text between threads, which is no damage unless frames follow it; else 0.
  std::uint64_t stray_line_ = 0;
  std::string title_;     ///< Of that text, if it announces a stack.
  bool in_list_ = false;  ///< Of bare addresses.
  bool unended_ = false;  ///< The file ends inside the line at hand.
  bool after_blank_ = false;
  bool threadless_ = false;
  bool in_images_ = false;
  bool seen_images_ = false;  ///< Since the last thread.
  bool cut_ = false;
};

}  // namespace
}  // namespace apple

bool is_apple_report(std::string_view head) { return apple::recognise_report(head).has_value(); }

std::optional<Profile> read_apple_report(PeekStream& stream, const ReadContext& context) {
  const auto kind = apple::recognise_report(stream.head());
  if (!kind) {
    return std::nullopt;
  }
  apple::ReportReader reader(*kind, context.for_rewriting);
  std::shared_ptr<const Buffer> text;
  if (context.for_rewriting) {
    text = std::make_shared<const Buffer>(read_all(stream));
    reader.read(*stream_of(text->view()));
  } else {
    reader.read(stream);
  }
  return std::move(reader).finish(std::move(text));
}

}  // namespace symbolicate
