#include "formats/profiles/pprof/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/profiles/pprof/frames.h"
#include "formats/profiles/pprof/rewriter.h"
#include "model/weigher.h"
#include "symbolicate/error.h"

namespace symbolicate::pprof {
namespace {

class Converter {
 public:
  explicit Converter(const Message& message) : message_(message), stacks_(message, recording_) {}

  Profile convert(std::vector<Warning> warnings) {
    profile_.warnings = std::move(warnings);
    read_metrics();
    read_meta();
    const std::size_t types = metrics_.size();
    const std::vector<StackIndex> stacks = stacks_.stacks();
    for (std::size_t sample = 0; sample < message_.sample_count(); ++sample) {
      const Labelled& labelled = labelled_as(message_.labels[sample]);
      Samples& samples = profile_.threads[labelled.thread].samples;
      const std::size_t row = samples.add(stacks[sample], 0);
      for (std::size_t type = 0; type < types; ++type) {
        samples.metrics[type].values.push_back(
            static_cast<double>(message_.values[sample * types + type]));
      }
      if (!message_.labels.items.empty()) {
        samples.labels.resize(row + 1, labelled.labels);
      }
    }
    return std::move(recording_).finish();
  }

  [[nodiscard]] const std::vector<Address>& addresses() const { return stacks_.addresses(); }

 private:
  /// What one list of labels means.
  struct Labelled {
    std::span<const Label> source;
    ThreadIndex thread;
    LabelSetIndex labels;
  };

  [[nodiscard]] std::string text(Text row) const { return std::string(message_.strings[row]); }

  void read_metrics() {
    MetricIndex shown;
    for (const auto& [type, unit] : message_.sample_types) {
      Metric metric{text(type).empty() ? "value" : text(type), text(unit)};
      if (metric.unit == "count" || metric.unit.empty()) {
        metric.unit = metric.name == "samples" ? "samples" : "count";
      }
      MetricIndex index = add_metric(profile_, metric);
      if (std::ranges::count(metrics_, index) != 0) {
        index = add_metric(profile_,
                           {fmt::format("{}-{}", metric.name, metrics_.size() + 1), metric.unit});
      }
      metrics_.push_back(index);
      if (!shown && type != 0 && text(type) == text(message_.default_sample_type)) {
        shown = index;
      }
    }
    profile_.default_metric = profile_.metrics[shown ? shown : metrics_.back()].name;
  }

  void read_meta() {
    Meta& meta = profile_.meta;
    const auto& type = message_.period_type;
    const auto tick = milliseconds_per(type ? text(type->unit) : "");
    meta.has_times = false;
    meta.samples_measure_time = tick && message_.period > 0;
    meta.interval = tick && message_.period > 0 ? *tick * static_cast<double>(message_.period) : 1;
    meta.start_time = static_cast<double>(message_.time_nanos) / 1e6;
    meta.dropped_functions = text(message_.drop_frames);
    meta.kept_functions = text(message_.keep_frames);
    if (const Index program = program_mapping(message_); program != no_index) {
      program_ = base_name(message_.strings[message_.mappings[program].path]);
    }
    meta.product = program_.empty() ? "pprof" : program_;
  }

  const Labelled& labelled_as(std::span<const Label> labels) {
    std::uint64_t hash = 0;
    for (const Label& label : labels) {
      hash = hash_of(hash, label.key, label.text, label.number);
    }
    const auto fresh = static_cast<Index>(labelled_.size());
    const Index row = finder_.find_or_add(
        hash, fresh, [&](Index it) { return std::ranges::equal(labelled_[it].source, labels); });
    if (row == fresh) {
      labelled_.push_back(interpret(labels));
    }
    return labelled_[row];
  }

  /// The format has no threads, but its writers agree on some labels for them.
  Labelled interpret(std::span<const Label> labels) {
    std::string process = program_, pid, thread, tid;
    const std::pair<std::string_view, std::string*> meanings[] = {
        {"process", &process},    {"pid", &pid},
        {"thread", &thread},      {"tid", &tid},
        {"thread_name", &thread}, {"thread_id", &tid},
        {"thread name", &thread}, {"thread id", &tid}};
    LabelSet set;
    for (const Label& label : labels) {
      const bool is_number = label.text == 0;
      set.push_back({text(label.key), text(label.text),
                     is_number ? std::optional(label.number) : std::nullopt, text(label.unit)});
      for (const auto& [key, field] : meanings) {
        if (key == set.back().key) {
          *field = is_number ? std::to_string(label.number) : set.back().text;
        }
      }
    }
    return {labels, thread_of(process, pid, thread, tid),
            set.empty() ? LabelSetIndex() : profile_.label_sets.add(std::move(set))};
  }

  ThreadIndex thread_of(const std::string& process_name, const std::string& pid,
                        const std::string& name, const std::string& tid) {
    ProcessIndex& process = processes_[{process_name, pid}];
    process = process ? process : recording_.add_process(process_name, pid);
    ThreadIndex& thread = threads_[{process, name, tid}];
    if (!thread) {
      thread = recording_.add_thread(process, name.empty() ? profile_.meta.product : name, tid);
      auto& columns = profile_.threads[thread].samples.metrics;
      columns.clear();
      for (const MetricIndex metric : metrics_) {
        columns.push_back({metric});
      }
    }
    return thread;
  }

  const Message& message_;
  Recording recording_;
  Profile& profile_ = recording_.profile;
  StackMaker stacks_;
  std::string program_;
  std::vector<MetricIndex> metrics_;  ///< By sample type.
  std::vector<Labelled> labelled_;
  RowFinder finder_;
  std::map<std::pair<std::string, std::string>, ProcessIndex> processes_;
  std::map<std::tuple<ProcessIndex, std::string, std::string>, ThreadIndex> threads_;
};

}  // namespace

Profile to_profile(Message message, std::vector<Warning> warnings, bool with_rewriter) {
  Converter converter(message);
  Profile profile = converter.convert(std::move(warnings));
  if (with_rewriter) {
    profile.rewriter = make_rewriter(std::move(message), converter.addresses());
  }
  return profile;
}

std::optional<Profile> read(PeekStream& stream, const ReadContext& context) {
  constexpr std::size_t most_sample_types = 1000;
  const Buffer bytes = read_all(stream);
  auto [message, is_cut] = decode(bytes.view(), stream.was_cut());
  if (message.sample_types.empty() || (is_cut && message.sample_count() == 0)) {
    throw Error(is_cut ? "cut short before its first sample" : "it has no sample types");
  }
  if (message.sample_types.size() > most_sample_types) {
    throw Error(fmt::format("it has more sample types than the limit of {}", most_sample_types));
  }
  std::vector<Warning> warnings;
  if (is_cut) {
    warnings.push_back({truncated_code, fmt::format("cut short at byte {}; the samples, names and "
                                                    "modules that followed are lost",
                                                    bytes.size())});
  }
  return to_profile(std::move(message), std::move(warnings),
                    context.for_pprof || context.for_rewriting);
}

}  // namespace symbolicate::pprof
