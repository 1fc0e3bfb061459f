#include "formats/profiles/pprof/writer.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "model/weights.h"

namespace symbolicate {
namespace {

// The field numbers of profile.proto.
namespace profile_field {
constexpr unsigned sample_type = 1, sample = 2, mapping = 3, location = 4, function = 5, string = 6,
                   time_nanos = 9, period_type = 11, period = 12, default_sample_type = 14;
}
namespace value_type_field {
constexpr unsigned type = 1, unit = 2;
}
namespace sample_field {
constexpr unsigned location_id = 1, value = 2, label = 3;
}
namespace label_field {
constexpr unsigned key = 1, text = 2;
}
namespace mapping_field {
constexpr unsigned memory_limit = 3, filename = 5, build_id = 6, has_functions = 7,
                   has_filenames = 8, has_line_numbers = 9, has_inline_frames = 10;
}
namespace location_field {
constexpr unsigned mapping_id = 2, address = 3, line = 4;
}
namespace line_field {
constexpr unsigned function_id = 1, line = 2, column = 3;
}
namespace function_field {
constexpr unsigned name = 2, filename = 4, start_line = 5;
}
constexpr unsigned id_field = 1;

/// The bytes of a protocol buffer message.
struct Message {
  Message& varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
      bytes += static_cast<char>(value | 0x80);
    }
    bytes += static_cast<char>(value);
    return *this;
  }
  Message& number(unsigned field, std::uint64_t value) {
    return value == 0 ? *this : varint(field << 3).varint(value);
  }
  Message& nested(unsigned field, std::string_view content) {
    varint(field << 3 | 2).varint(content.size()).bytes += content;
    return *this;
  }

  std::string bytes;
};

std::uint64_t rounded(double value) {
  constexpr double largest = 9e18;
  return static_cast<std::uint64_t>(std::llround(std::clamp(value, -largest, largest)));
}

class PprofWriter {
 public:
  PprofWriter(const Profile& profile, Sink& out)
      : profile_(profile), out_(out), limits_(profile.libraries.size()) {
    strings_.intern("");
  }

  void write(bool prefer_cpu) {
    constexpr double nanoseconds_per_millisecond = 1e6;
    const Scales recorded(profile_, Weighing::recorded);
    const bool is_bytes = recorded.unit() == "bytes";
    if (recorded.unit() != "ms") {
      columns_.push_back(
          {is_bytes ? "space" : "samples", is_bytes ? "bytes" : "count", recorded, 1});
    }
    if (!is_bytes) {
      columns_.push_back(
          {"time", "nanoseconds", Scales(profile_, Weighing::time), nanoseconds_per_millisecond});
      emit(profile_field::period_type, value_type(columns_.back()));
      out_.write(Message{}
                     .number(profile_field::period,
                             rounded(profile_.meta.interval * nanoseconds_per_millisecond))
                     .bytes);
    }
    const bool has_cpu = !is_bytes && has_cpu_times(profile_);
    if (has_cpu) {
      columns_.push_back(
          {"cpu", "nanoseconds", Scales(profile_, Weighing::cpu), nanoseconds_per_millisecond});
    }
    for (const Column& column : columns_) {
      emit(profile_field::sample_type, value_type(column));
    }
    const Column& shown = prefer_cpu && has_cpu ? columns_.back() : columns_.front();
    out_.write(Message{}
                   .number(profile_field::default_sample_type, string(shown.type))
                   .number(profile_field::time_nanos,
                           rounded(profile_.meta.start_time * nanoseconds_per_millisecond))
                   .bytes);
    for (const Thread& thread : profile_.threads) {
      write_samples(thread);
    }
    write_mappings();
    write_table(profile_field::location, locations_);
    write_table(profile_field::function, functions_);
    for (const std::string_view text : strings_) {
      out_.write(Message{}.nested(profile_field::string, text).bytes);
    }
  }

 private:
  struct Column {
    std::string_view type, unit;
    Scales scales;
    double factor;
  };
  /// The stack rows of one address, from the innermost inlined call to the real function.
  struct Location {
    Index id = 0;
    Index caller = no_index;
  };

  void write_samples(const Thread& thread) {
    Message labels;
    const Process& process = profile_.processes[thread.process];
    for (const auto& [key, text] : {std::pair{"process", process_label(process)},
                                    {"pid", process.pid},
                                    {"thread", thread.name},
                                    {"tid", thread.tid}}) {
      if (!text.empty()) {
        labels.nested(sample_field::label, Message{}
                                               .number(label_field::key, string(key))
                                               .number(label_field::text, string(text))
                                               .bytes);
      }
    }
    std::vector<std::vector<double>> weights;
    weights.reserve(columns_.size());
    for (const Column& column : columns_) {
      weights.push_back(column.scales.self_weights(thread));
    }
    std::vector<Location> locations(thread.stacks.size());
    std::vector<Index> functions(thread.frames.size());
    for (Index leaf = 0; leaf < thread.stacks.size(); ++leaf) {
      if (weights.front()[leaf] == 0) {
        continue;
      }
      Message ids;
      for (Index row = leaf; row != no_index; row = locations[row].caller) {
        if (locations[row].id == 0) {
          locations[row] = location(thread, row, functions);
        }
        ids.varint(locations[row].id);
      }
      Message values;
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        values.varint(rounded(weights[column][leaf] * columns_[column].factor));
      }
      emit(profile_field::sample, Message(labels)
                                      .nested(sample_field::location_id, ids.bytes)
                                      .nested(sample_field::value, values.bytes));
    }
  }

  Location location(const Thread& thread, Index row, std::vector<Index>& functions) {
    Message message;
    if (const FrameRow& frame = thread.frames[thread.stacks[row].frame];
        frame.library != no_index) {
      const std::uint64_t address = frame.has_address() ? frame.address : 0;
      limits_[frame.library] = std::max(limits_[frame.library], address + 1);
      message.number(location_field::mapping_id, frame.library + 1)
          .number(location_field::address, address);
    }
    for (bool is_inlined = true; is_inlined && row != no_index; row = thread.stacks[row].prefix) {
      const FrameRow& frame = thread.frames[thread.stacks[row].frame];
      Index& id = functions[thread.stacks[row].frame];
      id = id != 0 ? id : function(thread, frame);
      message.nested(location_field::line, Message{}
                                               .number(line_field::function_id, id)
                                               .number(line_field::line, frame.line)
                                               .number(line_field::column, frame.column)
                                               .bytes);
      is_inlined = frame.inline_depth > 0;
    }
    return {locations_.intern(message.bytes) + 1, row};
  }

  /// It has no `system_name`, or pprof would shorten the name as if it had demangled it.
  Index function(const Thread& thread, const FrameRow& frame) {
    Message message;
    message.number(function_field::name, string(frame_label(profile_, thread, frame)))
        .number(function_field::filename, string(thread.strings.or_empty(frame.file)))
        .number(function_field::start_line, frame.function_line);
    return functions_.intern(message.bytes) + 1;
  }

  /// Addresses stay relative, so each mapping starts at 0. All say that they are symbolicated,
  /// or pprof would try again with whatever file it finds.
  void write_mappings() {
    for (Index library = 0; library < limits_.size(); ++library) {
      if (limits_[library] != 0) {
        const ModuleId& id = profile_.libraries[library].id;
        const std::string& name = id.name.empty() ? id.debug_name : id.name;
        emit(profile_field::mapping,
             Message{}
                 .number(id_field, library + 1)
                 .number(mapping_field::memory_limit, limits_[library])
                 .number(mapping_field::filename, string(id.path.empty() ? name : id.path))
                 .number(mapping_field::build_id,
                         string(id.code_id.empty() ? id.debug_id : id.code_id))
                 .number(mapping_field::has_functions, 1)
                 .number(mapping_field::has_filenames, 1)
                 .number(mapping_field::has_line_numbers, 1)
                 .number(mapping_field::has_inline_frames, 1));
      }
    }
  }

  void write_table(unsigned field, const StringTable& messages) {
    for (Index row = 0; row < messages.size(); ++row) {
      Message message;
      message.number(id_field, row + 1).bytes += messages[row];
      emit(field, message);
    }
  }

  Message value_type(const Column& column) {
    Message message;
    message.number(value_type_field::type, string(column.type))
        .number(value_type_field::unit, string(column.unit));
    return message;
  }
  Index string(std::string_view text) { return strings_.intern(valid_utf8(text)); }
  void emit(unsigned field, const Message& message) {
    out_.write(Message{}.nested(field, message.bytes).bytes);
  }

  const Profile& profile_;
  Sink& out_;
  std::vector<Column> columns_;
  StringTable strings_;
  /// Each distinct message, encoded without its id, which is its index plus one.
  StringTable locations_, functions_;
  std::vector<std::uint64_t> limits_;  ///< By library, past its last address; 0 if unused.
};

}  // namespace

void write_pprof(const Profile& profile, const WriteContext& context, Sink& out) {
  PprofWriter(profile, out).write(context.job.cpu);
}

}  // namespace symbolicate
