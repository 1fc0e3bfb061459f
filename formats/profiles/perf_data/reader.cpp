#include "formats/profiles/perf_data/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/profiles/perf/paths.h"
#include "formats/profiles/perf_data/announced.h"
#include "formats/profiles/perf_data/replay.h"
#include "formats/profiles/perf_data/stacks.h"

namespace symbolicate {
namespace perf_data {
namespace {

/// Adds the pid to each name that several processes have, as a browser's do.
void tell_processes_apart(Profile& profile) {
  std::map<std::string, std::set<std::string>> pids;
  for (const Process& process : profile.processes) {
    pids[process.name].insert(process.pid);
  }
  for (Process& process : profile.processes) {
    if (pids[process.name].size() > 1) {
      process.name = fmt::format("{} ({})", process_label(process), process.pid);
    }
  }
}

/// The second reading, which turns records into the tracker's events.
class RecordReader {
 public:
  RecordReader(const Container& container, const ReadContext& context)
      : container_(container), context_(context), survey_(survey(container)) {
    if (!survey_.has_kernel_samples ||
        !side_files_.own_kallsyms(survey_.features.build_id(perf::kernel_name))) {
      early_kallsyms_.cancel();
    }
  }

  Profile read() && {
    std::vector<Step> steps;
    steps.reserve(survey_.changes.size());
    for (const Survey::Change& change : survey_.changes) {
      steps.push_back({change.order, [this, &change] { add_change(change.record); }});
    }
    announced_.add_steps(steps);
    std::ranges::stable_sort(steps, {}, &Step::order);
    std::vector<Order> orders(steps.size());
    std::ranges::transform(steps, orders.begin(), &Step::order);

    tracker_.add(event::ThreadName{{0, 0}, "swapper"});
    // Copying the file is half of the work where it has stack copies, and little where it has none.
    Container::Pass pass(container_,
                         survey_.attributes[0].has(Field::stack) ? &context_.budget : nullptr);
    replay(
        pass.records(), orders, std::move(survey_.observations),
        [&](std::size_t step) { steps[step].take(); },
        [&](const Record& record) {
          record.type == RecordType::sample ? add_sample(record) : add_switch(record);
        });
    return finish();
  }

 private:
  void add_change(const Record& record) {
    const auto use = [&](const auto& parsed, const auto& add) {
      parsed ? add(*parsed) : void(++damaged_records_);
    };
    if (record.type == RecordType::comm) {
      use(parse_name(record), [&](const event::ThreadName& name) {
        if (record.is_flagged()) {
          tracker_.add(event::Exec{name.task.pid});
        }
        tracker_.add(name);
      });
    } else if (record.type == RecordType::fork) {
      use(parse_fork(record), [&](const ForkRecord& fork) { add_fork(fork, record.is_flagged()); });
    } else if (record.type == RecordType::kernel_symbol) {
      use(parse_kernel_code(record), [&](const KernelCodeRecord& code) { modules_.add(code); });
    } else if (!record.is_of_guest()) {
      use(parse_map(record), [&](const MapRecord& map) {
        if (!AnnouncedFiles::announces(map)) {
          modules_.add(map);
        }
      });
    }
  }

  /// perf makes one up for each thread that was there before it.
  void add_fork(const ForkRecord& fork, bool is_made_up) {
    std::string name;
    if (tracker_.task_of(fork.parent.tid)) {
      const ThreadIndex parent = tracker_.thread(fork.parent);
      const Thread& thread = recording_.profile.threads[parent];
      name = thread.name == "Thread " + thread.tid ? "" : thread.name;
    }
    if (fork.child.pid != fork.parent.pid && fork.child.pid == fork.child.tid) {
      tracker_.add(event::Fork{fork.child.pid, fork.parent.pid, !is_made_up});
    }
    tracker_.add(event::ThreadStart{fork.child});
    tracker_.add(event::ThreadName{fork.child, name});
  }

  [[nodiscard]] double time_of(const Stamp& stamp) const {
    const std::uint64_t time = stamp.time.value_or(survey_.last_time);
    return survey_.milliseconds(time < perf::latest_real_time ? time : survey_.last_time);
  }

  void add_sample(const Record& record) {
    SampleRecord sample;
    if (!parse_sample(survey_.attributes, record.body, sample)) {
      ++damaged_records_;
      return;
    }
    const ThreadIndex thread = tracker_.thread(sample.stamp.task);
    const StackIndex stack = stacks_.of(record, sample, recording_.profile.threads[thread].process);
    const double time = time_of(sample.stamp);
    const std::size_t row = metrics_.add_sample(sample.attribute, thread, stack, time,
                                                static_cast<double>(sample.period));
    if (row == 0) {
      reserve_samples(thread, sample.stamp.task.tid);
    }
    if (!sample.counters.empty()) {
      add_counters(sample, thread, row);
    }
    if (follows_waits_ && sample.stamp.task.tid != 0 &&
        is_switch_event(survey_.attributes[sample.attribute].name)) {
      tracker_.add(event::SwitchOut{thread, time, stack});
    }
  }

  /// Columns that grow leave as much memory behind as they hold. Of the threads that have one tid
  /// in turn, only the first gets room.
  void reserve_samples(ThreadIndex thread, event::Id tid) {
    const std::size_t count = std::exchange(survey_.samples_by_tid[tid], 0);
    Samples& samples = recording_.profile.threads[thread].samples;
    samples.stack.reserve(count);
    samples.time.reserve(count);
    samples.cpu_delta.reserve(samples.cpu_delta.empty() ? 0 : count);
  }

  static bool is_switch_event(std::string_view name) {
    return name.starts_with("sched:sched_switch") || name.starts_with("context-switches/period=1/");
  }

  void add_counters(const SampleRecord& sample, ThreadIndex thread, std::size_t row) {
    const Attribute& leader = survey_.attributes[sample.attribute];
    for (const auto [id, value] : counters_of(leader, sample)) {
      const Index attribute = survey_.attributes.of_id(id);
      std::uint64_t& last = last_counts_[{id, leader.is_inherited() ? sample.stamp.task.tid : 0}];
      if (attribute != no_index && attribute != sample.attribute && value >= last) {
        metrics_.add_count(attribute, thread, row, static_cast<double>(value - last));
      }
      last = value;
    }
  }

  void add_switch(const Record& record) {
    const Stamp stamp = survey_.attributes.stamp_of(record.body);
    // All idle processors run thread 0, and a thread that has exited is -1.
    if (stamp.task.tid <= 0 || !stamp.time || !survey_.first_time) {
      return;
    }
    const ThreadIndex thread = tracker_.thread(stamp.task);
    if (record.is_flagged()) {
      tracker_.add(event::SwitchOut{thread, time_of(stamp)});
    } else {
      tracker_.add(event::SwitchIn{thread, time_of(stamp)});
    }
  }

  Profile finish() {
    Meta& meta = recording_.profile.meta;
    meta.product = survey_.is_simpleperf ? "simpleperf" : "perf";
    meta.has_times = survey_.first_time.has_value();
    if (const auto offset = survey_.features.wall_clock_offset; offset && survey_.first_time) {
      meta.start_time = static_cast<double>(*offset + *survey_.first_time) / 1e6;
    }
    std::ranges::copy(survey_.warnings, std::back_inserter(recording_.profile.warnings));
    if (damaged_records_ > 0) {
      recording_.warn("damaged-record",
                      fmt::format("{} damaged records were skipped", damaged_records_));
    }
    unwinding_.add_warnings(recording_);
    tracker_.finish([&](Site site) {
      site.frame.is_caller &= !unwinding_.is_signal_return(site);
      return names_.row_of(site);
    });
    names_.add_warnings();
    Profile profile = std::move(recording_).finish();
    tell_processes_apart(profile);
    return profile;
  }

  const Container& container_;
  const ReadContext& context_;
  EarlyKallsyms early_kallsyms_{context_};
  Survey survey_;
  /// Whether it is known when a thread that left its processor comes back.
  bool follows_waits_ = survey_.has_switches || survey_.features.property("trace_offcpu") == "true";

  Recording recording_;
  Tracker tracker_{recording_};
  perf::Metrics metrics_{recording_, tracker_, survey_.events};
  SideFiles side_files_{recording_, context_, survey_.features};
  Modules modules_{tracker_, survey_, context_.finder};
  AnnouncedFiles announced_{recording_, tracker_, survey_, modules_, side_files_};
  Names names_{recording_, tracker_, survey_, modules_, side_files_, early_kallsyms_};
  Unwinding unwinding_{tracker_, survey_, modules_, context_.finder};
  JavaStacks java_{tracker_, modules_, names_};
  Stacks stacks_{recording_, tracker_, survey_, unwinding_, java_};

  std::map<std::pair<std::uint64_t, event::Id>, std::uint64_t> last_counts_;  ///< By id and tid.
  std::uint64_t damaged_records_ = 0;
};

}  // namespace
}  // namespace perf_data

bool is_perf_data(std::string_view head) {
  return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP");
}

std::optional<Profile> read_perf_data(PeekStream& stream, const ReadContext& context) {
  const std::uint64_t limit = context.options.max_unpacked_bytes;
  const Buffer copy = context.file == nullptr ? read_all(stream) : Buffer();
  const perf_data::Container container(
      [&]() -> std::unique_ptr<Stream> {
        return context.file == nullptr ? stream_of(copy.view())
                                       : unpack(context.file->open(), limit);
      },
      limit);
  return perf_data::RecordReader(container, context).read();
}

}  // namespace symbolicate
