#include "formats/profiles/pprof/writer.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/profiles/pprof/message.h"
#include "model/rewriter.h"
#include "model/weigher.h"

namespace symbolicate::pprof {
namespace {

constexpr double nanoseconds_per_millisecond = 1e6;

std::int64_t rounded(double value) {
  constexpr double largest = 9e18;
  return std::llround(std::clamp(value, -largest, largest));
}

/// A thread's samples, as one thread for each set of labels.
std::map<LabelSetIndex, Thread> split_by_labels(const Samples& samples) {
  std::map<LabelSetIndex, Thread> parts;
  for (std::size_t row = 0; row < samples.size(); ++row) {
    Samples& part = parts[samples.labels[row]].samples;
    part.metrics.resize(samples.metrics.size());
    part.add(samples.stack[row], samples.time[row]);
    for (std::size_t column = 0; column < samples.metrics.size(); ++column) {
      part.metrics[column].metric = samples.metrics[column].metric;
      part.metrics[column].values.push_back(samples.metrics[column][row]);
    }
  }
  return parts;
}

class MessageMaker {
 public:
  explicit MessageMaker(const Profile& profile)
      : profile_(profile), mappings_(profile.libraries.size(), no_index) {}

  Message make(std::string_view shown) && {
    add_types(shown);
    message_.time_nanos = rounded(profile_.meta.start_time * nanoseconds_per_millisecond);
    for (const Thread& thread : profile_.threads) {
      place_of_stack_.clear();
      if (thread.samples.labels.empty()) {
        add_samples(thread, labels_of(thread, {}), profile_.stacks_of(thread));
        continue;
      }
      for (const auto& [labels, part] : split_by_labels(thread.samples)) {
        add_samples(part, labels_of(thread, labels), profile_.stacks_of(thread));
      }
    }
    put_first(program_mapping(message_), message_);
    return std::move(message_);
  }

 private:
  struct Column {
    Weigher weigher;
    double factor;
  };
  /// The stack rows of one address, from the innermost inlined call to the real function.
  struct Place {
    Index location = no_index;
    StackIndex caller{};
  };

  Text text(std::string_view string) { return message_.strings.intern(string); }

  void add_types(std::string_view shown) {
    for (const Metric& metric : metrics_of(profile_)) {
      const auto& [name, unit] = metric;
      const bool is_time = unit == "ms";
      const bool is_count = unit == "samples" || (unit == name && unit != "bytes");
      const ValueType type = message_.value_type(
          name == "bytes" ? "space" : name, is_time ? "nanoseconds" : (is_count ? "count" : unit));
      message_.sample_types.push_back(type);
      columns_.push_back({Weigher(profile_, name), is_time ? nanoseconds_per_millisecond : 1});
      if (name == derived_metric::time && profile_.meta.samples_measure_time) {
        message_.period_type = type;
        message_.period = rounded(profile_.meta.interval * nanoseconds_per_millisecond);
      }
      if (metric == find_metric(profile_, shown)) {
        message_.default_sample_type = type.type;
      }
    }
  }

  /// Those of a sample, and those that say which thread it is of.
  std::vector<Label> labels_of(const Thread& thread, LabelSetIndex own) {
    std::vector<Label> labels;
    for (const SampleLabel& it :
         own ? std::span(profile_.label_sets[own]) : std::span<const SampleLabel>()) {
      labels.push_back({text(it.key), text(it.text), it.number.value_or(0), text(it.unit)});
    }
    const Process& process = profile_.processes[thread.process];
    for (const auto& [key, value] : {std::pair{"process", process_label(process)},
                                     {"pid", process.pid},
                                     {"thread", thread.name},
                                     {"tid", thread.tid}}) {
      if (!value.empty() && std::ranges::count(labels, text(key), &Label::key) == 0) {
        labels.push_back({text(key), text(value)});
      }
    }
    return labels;
  }

  void add_samples(const Thread& thread, const std::vector<Label>& labels,
                   const StackTable& table) {
    std::map<StackIndex, std::vector<std::int64_t>> values;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (const auto& [stack, weight] : columns_[column].weigher.self_weights(thread)) {
        values.try_emplace(stack, columns_.size()).first->second[column] =
            rounded(weight * columns_[column].factor);
      }
    }
    for (const auto& [leaf, own] : values) {
      for (StackIndex row = leaf; row; row = place_of_stack_[row].caller) {
        if (place_of_stack_[row].location == no_index) {
          place_of_stack_[row] = place(table, row);
        }
        message_.stacks.items.push_back(place_of_stack_[row].location);
      }
      std::ranges::copy(own, std::back_inserter(message_.values));
      std::ranges::copy(labels, std::back_inserter(message_.labels.items));
      message_.close_sample();
    }
  }

  Place place(const StackTable& table, StackIndex row) {
    Location location;
    if (const LibraryIndex library = library_of(profile_, table.frame_of(row))) {
      const Address& address = table.frame_of(row).address;
      location.address = address ? address.value() : 0;
      location.mapping = mapping_with(library, location.address);
    }
    std::uint64_t hash = hash_of(location.mapping, location.address);
    for (bool is_inlined = true; is_inlined && row; row = table.stacks[row].prefix) {
      const FrameRow& frame = table.frame_of(row);
      location.lines.push_back({function(frame), frame.line, frame.column});
      hash = hash_of(hash, location.lines.back().function, frame.line);
      is_inlined = frame.inline_depth > 0;
    }
    return {intern_row(message_.locations, locations_, location, hash), row};
  }

  /// It has no `system_name`, or pprof would shorten the name as if it had demangled it.
  Index function(const FrameRow& frame) {
    const NameIndex file =
        frame.file || !frame.function ? frame.file : profile_.functions[frame.function].script;
    const Function row{.name = text(frame_label(profile_, frame)),
                       .file = text(profile_.functions.names[file]),
                       .start_line = frame.function_line};
    return intern_row(message_.functions, functions_, row, hash_of(row.name, row.file));
  }

  /// Addresses are written as they are, and the mapping's start tells their space: see `space_of`.
  /// All say that they are symbolicated, or pprof would try again with whatever file it finds.
  Index mapping_with(LibraryIndex index, std::uint64_t address) {
    const Library& library = profile_.libraries[index];
    Index& row = mappings_[index];
    if (row == no_index) {
      const ModuleId& id = library.id;
      const std::string& name = id.name.empty() ? id.debug_name : id.name;
      const std::uint64_t start = library.address_space == AddressSpace::file_offset ? 1 : 0;
      const bool has_limit = start != 0 || library.address_space == AddressSpace::relative;
      row = static_cast<Index>(message_.mappings.size());
      message_.mappings.push_back(
          {start, has_limit ? 0 : no_address, start, text(id.path.empty() ? name : id.path),
           text(id.code_id.empty() ? id.debug_id : id.code_id), true, true, true, true});
    }
    message_.mappings[row].limit = std::max(message_.mappings[row].limit, address + 1);
    return row;
  }

  const Profile& profile_;
  Message message_;
  std::vector<Column> columns_;
  RowFinder locations_, functions_;
  IndexedVector<LibraryIndex, Index> mappings_;
  SparseMap<StackIndex, Place> place_of_stack_;
};

}  // namespace
}  // namespace symbolicate::pprof

void symbolicate::write_pprof(const Profile& profile, const WriteContext& context, Sink& out) {
  if (profile.rewriter) {
    return profile.rewriter->write(context.symbols, out);
  }
  pprof::encode(pprof::MessageMaker(profile).make(context.metric), out);
}
