#include "formats/profiles/xperf/reader.h"

#include <algorithm>
#include <unordered_map>

#include "base/scan.h"
#include "formats/profiles/xperf/images.h"
#include "formats/profiles/xperf/tasks.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace xperf {
namespace {

/// The function of "MODULE!FUNCTION", unless that is only an address or a question mark.
std::string_view function_of(std::string_view text) {
  const auto name = text_after(text, "!");
  return name.starts_with("0x") || name == "?" || name == "Unknown" ? "" : name;
}

class SampleReader {
 public:
  explicit SampleReader(const ReadContext& context)
      : dump_(context.known_utf8 ? "" : context.options.encoding) {}

  /// False if there are no samples.
  bool read(Stream& stream) {
    dump_.read(stream, [&](const Row& row) { add(row); });
    close_run();
    for (const Warning& warning : dump_.warnings) {
      if (samples_.empty() && warning.code != "lost-events") {
        throw Error("no sample could be read: " + warning.message);
      }
    }
    return !samples_.empty();
  }

  Profile finish() && {
    images_.identify();
    join_later_runs();
    for (Sample& sample : samples_) {
      if (!sample.stack) {
        sample.stack = push({}, sample, sample.counter, false);
      }
      recording_.sample(sample.thread, sample.stack, static_cast<double>(sample.time) / 1000,
                        sample.count);
    }
    recording_.profile.meta.product = "xperf";
    recording_.profile.meta.start_time = dump_.start_time;
    recording_.profile.meta.interval = interval_;
    recording_.profile.warnings = dump_.warnings;
    sites_.fill([&](const Site& site) { return frame_of(site); });
    return std::move(recording_).finish();
  }

 private:
  struct Frame {
    std::uint64_t address = 0;
    Index name = no_index;
  };
  struct Sample {
    std::uint64_t time;
    std::uint64_t tid;
    Frame counter;
    double count;
    ThreadIndex thread;
    StackIndex stack{};
    bool ends_in_kernel = false;  ///< Its outermost frame so far is the kernel's.
  };
  /// Rows of `Stack`, innermost first.
  struct Run {
    std::uint64_t time = 0;
    std::uint64_t tid = 0;
    std::vector<Frame> frames{};
  };
  struct Site {
    std::uint64_t address;
    Index image;    ///< None if it is not known yet.
    Index process;  ///< Set only then.
    Index name;
    bool is_caller;

    bool operator==(const Site&) const = default;
    [[nodiscard]] std::uint64_t hash() const { return hash_of(address, image, process, name); }
  };

  void add(const Row& row) {
    switch (row.event) {
      case Event::stack:
        return add_stack_row(row);
      case Event::sample:
        return add_sample(row);
      case Event::image_load:
      case Event::image_found:
      case Event::image_unload:
      case Event::pdb:
        return images_.add(row, tasks_.process_of(row).row());
      case Event::interval:
        return set_interval(row);
      case Event::other:
        return row.name.starts_with("0x") ? images_.add_symcache_line(row.line) : void();
      default:
        return tasks_.add(row);
    }
  }

  /// Sources other than the timer are processor counters.
  void set_interval(const Row& row) {
    const auto source = row.text(Column::source);
    const auto ticks = parse_decimal(row.text(Column::interval)).value_or(0);
    if (ticks > 0 && (source.empty() || source == "0" || contains(source, "Time"))) {
      interval_ = static_cast<double>(ticks) / 1e4;
    }
  }

  Frame frame_at(const Row& row, Column address) {
    const auto name = function_of(row.text(Column::function));
    return {row.number(address), name.empty() ? no_index : names_.intern(name)};
  }

  /// A thread's samples are nearly in time order, and the one wanted is nearly always the last.
  Index find_sample(std::uint64_t time, std::uint64_t tid) {
    const auto& own = by_thread_[tid];
    if (own.empty() || samples_[own.back()].time <= time) {
      return !own.empty() && samples_[own.back()].time == time ? own.back() : no_index;
    }
    const auto found =
        std::ranges::lower_bound(own, time, {}, [&](Index i) { return samples_[i].time; });
    return samples_[*found].time == time ? *found : no_index;
  }

  void add_sample(const Row& row) {
    close_run();
    const double count =
        row.text(Column::count).empty() ? 1 : static_cast<double>(row.number(Column::count));
    const Sample sample{row.number(Column::time), row.number(Column::thread),
                        frame_at(row, Column::counter), count, tasks_.thread_of(row)};
    const auto index = static_cast<Index>(samples_.size());
    samples_.push_back(sample);
    auto& own = by_thread_[sample.tid];
    own.insert(own.empty() || samples_[own.back()].time <= sample.time
                   ? own.end()
                   : std::ranges::upper_bound(own, sample.time, {},
                                              [&](Index i) { return samples_[i].time; }),
               index);
    if (const auto early = unclaimed_.find(sample.tid);
        early != unclaimed_.end() && early->second.time == sample.time) {
      add_run(index, early->second.frames);
      unclaimed_.erase(early);
    }
  }

  void add_stack_row(const Row& row) {
    const std::uint64_t time = row.number(Column::time);
    const std::uint64_t tid = row.number(Column::thread);
    const Frame frame = frame_at(row, Column::address);
    if (row.number(Column::number) == 1 || time != run_.time || tid != run_.tid) {
      close_run();
      run_.time = time;
      run_.tid = tid;
    }
    run_.frames.push_back(frame);
  }

  /// A stack belongs to the sample of its time and thread, which may lie far above it. Those of
  /// other events find none.
  void close_run() {
    if (run_.frames.empty()) {
      return;
    }
    const Index sample = find_sample(run_.time, run_.tid);
    if (sample != no_index) {
      add_run(sample, run_.frames);
    } else {
      std::swap(unclaimed_[run_.tid], run_);
    }
    run_.frames.clear();
  }

  Index image_of(const Sample& sample, const Frame& frame) const {
    return images_.find(recording_.profile.threads[sample.thread].process.row(), frame.address,
                        sample.time);
  }

  StackIndex push(StackIndex stack, const Sample& sample, const Frame& frame, bool is_caller) {
    const Index image = image_of(sample, frame);
    const Index process =
        image == no_index ? recording_.profile.threads[sample.thread].process.row() : no_index;
    return recording_.stack(stack,
                            sites_.at({frame.address, image, process, frame.name, is_caller}));
  }

  void add_run(Index index, std::vector<Frame>& frames) {
    Sample& sample = samples_[index];
    const bool is_first = !sample.stack;
    const auto in_kernel = [&](const Frame& frame) {
      return dump_.is_32_bit ? images_.is_kernel(image_of(sample, frame), frame.address)
                             : is_kernel_address(frame.address);
    };
    if (is_first && in_kernel(sample.counter) && !in_kernel(frames[0])) {
      frames.insert(frames.begin(), sample.counter);  // The kernel's part was not recorded.
    }
    StackIndex stack;
    for (std::size_t i = frames.size(); i-- > 0;) {
      // Below the kernel, the innermost frame of a program is where it was interrupted.
      const bool calls_kernel = i > 0 ? in_kernel(frames[i - 1]) : sample.ends_in_kernel;
      const bool is_caller = (i > 0 || !is_first) && (!calls_kernel || in_kernel(frames[i]));
      stack = push(stack, sample, frames[i], is_caller);
    }
    sample.ends_in_kernel = in_kernel(frames.back());
    if (is_first) {
      sample.stack = stack;
    } else {
      later_runs_.emplace_back(index, stack);
    }
  }

  /// A sample in the kernel may get the stack of its program only when it has returned there.
  void join_later_runs() {
    std::ranges::stable_sort(later_runs_, {}, &std::pair<Index, StackIndex>::first);
    std::vector<FrameIndex> sites;
    const auto gather = [&](StackIndex stack) {
      for (; stack; stack = recording_.stack_table().stacks[stack].prefix) {
        sites.push_back(recording_.stack_table().stacks[stack].frame);
      }
    };
    for (auto run = later_runs_.begin(); run != later_runs_.end(); ++run) {
      Sample& sample = samples_[run->first];
      gather(sample.stack);
      for (; run + 1 != later_runs_.end() && run[1].first == run->first; ++run) {
        gather(run->second);
      }
      for (sample.stack = run->second; !sites.empty(); sites.pop_back()) {
        sample.stack = recording_.stack(sample.stack, sites.back());
      }
    }
  }

  FrameRow frame_of(const Site& site) {
    const Index image =
        site.image != no_index ? site.image : images_.find_listed(site.process, site.address);
    const std::string name = dump_.decoded(names_.or_empty(site.name));
    if (image == no_index) {
      return recording_.unplaced_frame(name, "", site.address);
    }
    const std::uint64_t address = site.address - images_.base(image);
    FrameRow frame = recording_.native_frame(
        name, Address::relative(images_.library(image), site.is_caller ? nudge(address) : address));
    if (images_.is_kernel(image, site.address)) {
      frame.category = recording_.kernel_category();
    }
    return frame;
  }

  Recording recording_;
  LateFrames<Site> sites_{recording_};
  Dump dump_;
  Tasks tasks_{recording_, dump_};
  Images images_{recording_, dump_};
  double interval_ = 0;
  StringTable names_;
  std::vector<Sample> samples_;
  std::unordered_map<std::uint64_t, std::vector<Index>> by_thread_;  ///< In time order.
  Run run_;
  std::unordered_map<std::uint64_t, Run> unclaimed_;      ///< The last of each thread.
  std::vector<std::pair<Index, StackIndex>> later_runs_;  ///< Samples and stacks.
};

}  // namespace
}  // namespace xperf

std::optional<Profile> read_xperf(PeekStream& stream, const ReadContext& context) {
  xperf::SampleReader reader(context);
  if (reader.read(stream)) {
    return std::move(reader).finish();
  }
  if (!context.named_by_user) {
    return std::nullopt;
  }
  throw Error(
      "this xperf dump has no SampledProfile rows; record, as an administrator, with "
      "`xperf -on PROC_THREAD+LOADER+PROFILE -stackwalk Profile`, or use `symbolicate io` for its "
      "file and network I/O");
}

}  // namespace symbolicate
