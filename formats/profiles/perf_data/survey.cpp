#include "formats/profiles/perf_data/survey.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/fields.h"
#include "formats/profiles/perf_data/file/sample.h"
#include "symbolicate/error.h"

namespace symbolicate::perf_data {
namespace {

class Surveyor {
 public:
  explicit Surveyor(const Container& container) {
    survey_.attributes = container.read_attributes();
    survey_.is_simpleperf = container.is_simpleperf();
  }

  void add(const Record& record) {
    using enum RecordType;
    Fields fields(record.body);
    switch (record.type) {
      case sample:
        return add_sample(record);
      case context_switch:
      case context_switch_cpu_wide:
        survey_.has_switches = true;
        return add_observation(survey_.attributes.stamp_of(record.body).time);
      case mmap:
      case mmap2:
      case comm:
      case fork:
      case kernel_symbol:
        return add_change(record);
      case lost:
        fields.u64();
        lost_records_ += fields.u64();
        return;
      case lost_samples:  // With this flag, a filter of the user's dropped them.
        lost_samples_ += (record.misc & 0x8000) == 0 ? fields.u64() : 0;
        return;
      default:
        return add_description(record);
    }
  }

  Survey finish(const Container& container, Container::Pass& pass) && {
    const bool has_features = pass.read_features(survey_.features, survey_.attributes);
    const std::string& problem = pass.records().problem();
    if (survey_.attributes.size() == 0) {
      throw Error("it has no list of events" + (problem.empty() ? "" : ": " + problem));
    }
    const std::string_view unverified =
        "; its table of build ids is lost, so a module whose mapping has none is matched by name";
    if (!problem.empty() || !has_features) {
      warn(truncated_code,
           (container.is_unfinished() ? "the recorder did not finish it"
            : problem.empty()         ? "it is cut short after its last sample"
                                      : problem + "; whatever followed is lost") +
               std::string(has_features || !survey_.features.build_ids.empty() ? "" : unverified));
    }
    // perf repeats the first sum as the second, for each event.
    if (const std::uint64_t lost = std::max(lost_records_, lost_samples_); lost > 0) {
      warn("lost-events", fmt::format("the recorder lost {} events; record at a lower frequency, "
                                      "or with larger buffers (-m)",
                                      lost));
    }
    if (has_processor_trace_) {
      survey_.warnings.push_back(
          {"processor-trace", "its processor trace, such as Intel PT, is not decoded", true});
    }
    survey_.events.resize(survey_.attributes.size());
    for (Index index = 0; index < survey_.attributes.size(); ++index) {
      const std::string& name = survey_.attributes[index].name;
      const bool is_respelled = survey_.is_simpleperf && name.starts_with("cycles");
      survey_.events[index].spelling = is_respelled ? "cpu-" + name : name;
    }
    return std::move(survey_);
  }

 private:
  /// simpleperf sorts its records itself, and old perf gave only samples a time.
  [[nodiscard]] bool is_ordered_by(const std::optional<std::uint64_t>& time) const {
    return time && !survey_.is_simpleperf && survey_.attributes[0].stamps_all_records();
  }

  void add_change(Record record) {
    const auto time = survey_.attributes.stamp_of(record.body).time;
    record.body = survey_.change_bytes.keep(record.body);
    survey_.changes.push_back({time && is_ordered_by(time) ? *time : ++latest_, record});
  }

  void add_observation(const std::optional<std::uint64_t>& time) {
    latest_ = std::max(latest_, std::min(time.value_or(0), perf::latest_real_time));
    survey_.observations.push_back(time && is_ordered_by(time) ? *time : latest_);
  }

  void add_sample(const Record& record) {
    SampleRecord sample;
    if (!parse_sample(survey_.attributes, record.body, sample)) {
      return add_observation(std::nullopt);
    }
    add_observation(sample.stamp.time);
    survey_.events.resize(survey_.attributes.size());
    if (perf::EventUse& use = survey_.events[sample.attribute]; use.samples++ == 0) {
      use.first_period = static_cast<double>(sample.period);
    }
    survey_.has_kernel_samples |= record.is_of_kernel();
    survey_.sampled_pids.insert(sample.stamp.task.pid);
    ++survey_.samples_by_tid[sample.stamp.task.tid];
    if (const auto& time = sample.stamp.time; time && *time < perf::latest_real_time) {
      survey_.first_time = std::min(survey_.first_time.value_or(*time), *time);
      survey_.last_time = std::max(survey_.last_time, *time);
    }
  }

  /// The records that the recorder adds of its own. A pipe has them in place of a header.
  void add_description(const Record& record) {
    Fields fields(record.body);
    Attributes& attributes = survey_.attributes;
    switch (record.type) {
      case RecordType::attribute: {
        Fields start = fields;
        start.u32();
        const std::string_view attribute = fields.bytes(start.u32());
        return attributes.add(attribute, fields.rest());
      }
      case RecordType::event_ids:
        for (fields.u64(); !fields.at_end();) {
          const std::uint64_t attribute = fields.u64();
          attributes.add_id(fields.u64(), attribute);
        }
        return;
      case RecordType::event_update: {
        const bool is_name = fields.u64() == 2;
        if (const Index index = attributes.of_id(fields.u64()); is_name && index != no_index) {
          attributes[index].name = fields.text();
        }
        return;
      }
      case RecordType::feature: {
        const std::uint64_t feature = fields.u64();
        return survey_.features.add(feature, fields.rest(), attributes);
      }
      case RecordType::build_id:
        return survey_.features.add_build_id(record);
      case RecordType::time_conversion:
        survey_.tick_scale = {fields.u64() % 64, fields.u64(), fields.u64()};
        return;
      case RecordType::aux_trace_info:
        has_processor_trace_ = true;
        return;
      case RecordType::kallsyms:
        survey_.is_simpleperf = true;
        survey_.kallsyms = fields.bytes(fields.u32());
        return;
      default:
        return;
    }
  }

  void warn(std::string code, std::string message) {
    survey_.warnings.push_back({std::move(code), std::move(message)});
  }

  Survey survey_;
  Order latest_ = 0;
  std::uint64_t lost_records_ = 0;
  std::uint64_t lost_samples_ = 0;
  bool has_processor_trace_ = false;
};

}  // namespace

bool Survey::has_monotonic_clock() const {
  return attributes[0].has_monotonic_clock() || features.property("clockid") == "monotonic";
}

bool is_observation(const Record& record) {
  return record.type == RecordType::sample || record.type == RecordType::context_switch ||
         record.type == RecordType::context_switch_cpu_wide;
}

Survey survey(const Container& container) {
  Surveyor surveyor(container);
  Container::Pass pass(container);
  while (const auto record = pass.records().next()) {
    surveyor.add(*record);
  }
  return std::move(surveyor).finish(container, pass);
}

}  // namespace symbolicate::perf_data
