#include "formats/profiles/pprof/writer.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "model/weigher.h"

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

  void write(std::string_view shown) {
    constexpr double nanoseconds_per_millisecond = 1e6;
    for (const auto& [name, unit] : metrics_of(profile_)) {
      const bool is_time = unit == "ms";
      columns_.push_back({name == "bytes" ? "space" : name,
                          is_time ? "nanoseconds" : (unit == "bytes" ? "bytes" : "count"),
                          Weigher(profile_, name), is_time ? nanoseconds_per_millisecond : 1});
      if (name == derived_metric::time) {
        emit(profile_field::period_type, value_type(columns_.back()));
        out_.write(Message{}
                       .number(profile_field::period,
                               rounded(profile_.meta.interval * nanoseconds_per_millisecond))
                       .bytes);
      }
    }
    std::string_view shown_type;
    for (const Column& column : columns_) {
      emit(profile_field::sample_type, value_type(column));
      shown_type = column.weigher.metric() == find_metric(profile_, shown)
                       ? std::string_view(column.type)
                       : shown_type;
    }
    out_.write(Message{}
                   .number(profile_field::default_sample_type, string(shown_type))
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
    std::string type, unit;
    Weigher weigher;
    double factor;
  };
  /// The stack rows of one address, from the innermost inlined call to the real function.
  struct Location {
    Index id = 0;
    StackIndex caller{};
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
    std::map<StackIndex, std::vector<double>> weights;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (const auto& [stack, weight] : columns_[column].weigher.self_weights(thread)) {
        weights.try_emplace(stack, columns_.size()).first->second[column] = weight;
      }
    }
    const StackTable& table = profile_.stacks_of(thread);
    location_of_stack_.clear();
    function_of_frame_.clear();
    for (const auto& [leaf, own] : weights) {
      Message ids;
      for (StackIndex row = leaf; row; row = location_of_stack_[row].caller) {
        if (location_of_stack_[row].id == 0) {
          location_of_stack_[row] = location(table, row);
        }
        ids.varint(location_of_stack_[row].id);
      }
      Message values;
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        values.varint(rounded(own[column] * columns_[column].factor));
      }
      emit(profile_field::sample, Message(labels)
                                      .nested(sample_field::location_id, ids.bytes)
                                      .nested(sample_field::value, values.bytes));
    }
  }

  Location location(const StackTable& table, StackIndex row) {
    Message message;
    if (const LibraryIndex library = library_of(profile_, table.frame_of(row))) {
      const Address& place = table.frame_of(row).address;
      const std::uint64_t address = place ? place.value() : 0;
      limits_[library] = std::max(limits_[library], address + 1);
      message.number(location_field::mapping_id, library.row() + 1)
          .number(location_field::address, address);
    }
    for (bool is_inlined = true; is_inlined && row; row = table.stacks[row].prefix) {
      const FrameRow& frame = table.frame_of(row);
      Index& id = function_of_frame_[table.stacks[row].frame];
      id = id != 0 ? id : function(frame);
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
  Index function(const FrameRow& frame) {
    Message message;
    message.number(function_field::name, string(frame_label(profile_, frame)))
        .number(function_field::filename, string(profile_.functions.names[frame.file]))
        .number(function_field::start_line, frame.function_line);
    return functions_.intern(message.bytes) + 1;
  }

  /// Addresses stay relative, so each mapping starts at 0. All say that they are symbolicated,
  /// or pprof would try again with whatever file it finds.
  void write_mappings() {
    for (const LibraryIndex library : limits_.indices()) {
      if (limits_[library] != 0) {
        const ModuleId& id = profile_.libraries[library].id;
        const std::string& name = id.name.empty() ? id.debug_name : id.name;
        emit(profile_field::mapping,
             Message{}
                 .number(id_field, library.row() + 1)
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
  IndexedVector<LibraryIndex, std::uint64_t> limits_;  ///< Past the last address; 0 if unused.
  SparseMap<StackIndex, Location> location_of_stack_;
  SparseMap<FrameIndex, Index> function_of_frame_;
};

}  // namespace

void write_pprof(const Profile& profile, const WriteContext& context, Sink& out) {
  PprofWriter(profile, out).write(context.metric);
}

}  // namespace symbolicate
