#include "formats/profiles/xperf/reader.h"

#include <algorithm>
#include <tuple>

#include "base/scan.h"
#include "formats/profiles/etl/profile.h"
#include "formats/profiles/xperf/events.h"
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

  /// Nothing if there are no samples.
  std::optional<etl::Trace> read(Stream& stream) && {
    dump_.read(stream, [&](const Row& row) {
      row.event == Event::stack    ? add_stack_row(row)
      : row.event == Event::sample ? add_sample(row)
                                   : events_.add(row);
    });
    close_run();
    for (const Warning& warning : dump_.warnings) {
      if (samples_.empty() && warning.code != "lost-events") {
        throw Error("no sample could be read: " + warning.message);
      }
    }
    if (samples_.empty()) {
      return std::nullopt;
    }
    events_.finish();
    join_runs();
    etl::sort_by_ticks(trace_.events);
    return std::move(trace_);
  }

 private:
  /// A sample, or a run of `Stack` rows: one half of a stack, or all of it.
  struct Spot {
    std::uint64_t time = 0;
    std::uint32_t tid = 0;
    Index walk = no_index;
    std::size_t position = 0;  ///< How many events are above it.

    [[nodiscard]] auto event() const { return std::pair(time, tid); }
    [[nodiscard]] auto order() const { return std::tuple(time, tid, position); }
  };

  etl::Walks::Step step_at(const Row& row, Column address) {
    const auto name = function_of(row.text(Column::function));
    return {row.number(address), name.empty() ? no_index : trace_.strings.intern(name)};
  }

  void add_sample(const Row& row) {
    close_run();
    const std::uint64_t count = row.text(Column::count).empty() ? 1 : row.number(Column::count);
    if (count > UINT32_MAX) {
      throw BadField{Column::count};
    }
    const etl::Sample sample{events_.pid_of(row), tid_of(row),
                             trace_.walks.add(step_at(row, Column::counter)),
                             static_cast<std::uint32_t>(count)};
    const std::uint64_t time = row.number(Column::time);
    samples_.push_back({time, sample.tid, no_index, trace_.events.size()});
    trace_.events.push_back({time, sample});
  }

  void add_stack_row(const Row& row) {
    const Spot run{row.number(Column::time), tid_of(row), no_index, trace_.events.size()};
    const etl::Walks::Step step = step_at(row, Column::address);
    if (row.number(Column::number) == 1 || run.event() != run_.event()) {
      close_run();
      run_ = run;
    }
    steps_.push_back(step);
  }

  void close_run() {
    if (steps_.empty()) {
      return;
    }
    for (run_.walk = no_index; !steps_.empty(); steps_.pop_back()) {
      run_.walk = trace_.walks.add({steps_.back().address, steps_.back().name, run_.walk});
    }
    runs_.push_back(run_);
  }

  /// A stack belongs to the sample of its time and thread, which may lie far above it. Those of
  /// other events find none. A sample in the kernel gets the stack of its program in a second run.
  void join_runs() {
    etl::Walks& walks = trace_.walks;
    std::ranges::sort(samples_, {}, &Spot::order);
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
      // Idle samples of several processors share both, and then the one above is meant.
      auto own = std::ranges::lower_bound(samples_, run->order(), {}, &Spot::order);
      own -= own != samples_.begin() && own[-1].event() == run->event() ? 1 : 0;
      if (own != samples_.end() && own->event() == run->event()) {
        own->walk = walks.join(run->walk, own->walk);
      }
    }
    for (const Spot& spot : samples_) {
      Index& stack = std::get<etl::Sample>(trace_.events[spot.position].what).stack;
      // The sampled address stands in for a stack, or a kernel half, that was not recorded.
      const bool lacks_leaf =
          spot.walk == no_index || (walks.in_kernel(stack) && !walks.in_kernel(spot.walk));
      stack = lacks_leaf ? walks.join(stack, spot.walk) : spot.walk;
    }
  }

  Dump dump_;
  etl::Trace trace_;
  RowEvents events_{dump_, trace_, etl::Purpose::profile,
                    [this](const etl::Event& event) { trace_.events.push_back(event); }};
  std::vector<Spot> samples_;
  Spot run_;
  std::vector<etl::Walks::Step> steps_;  ///< Of `run_`, innermost first.
  std::vector<Spot> runs_;
};

}  // namespace
}  // namespace xperf

std::optional<Profile> read_xperf(PeekStream& stream, const ReadContext& context) {
  if (auto trace = xperf::SampleReader(context).read(stream)) {
    return etl::profile_of(std::move(*trace), "xperf");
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
