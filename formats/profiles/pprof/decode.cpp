#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <protozero/pbf_message.hpp>
#include <unordered_map>

#include "formats/profiles/pprof/fields.h"
#include "formats/profiles/pprof/message.h"
#include "symbolicate/error.h"

namespace symbolicate::pprof {
namespace {

using protozero::data_view;
using protozero::pbf_message;
using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

/// The numbers of a message, by field.
template <typename Field>
class Numbers {
 public:
  /// `nested(bytes)` gets each field that is no number.
  template <typename Nested>
  Numbers(data_view bytes, Nested nested) {
    for (pbf_message<Field> reader(bytes); reader.next();) {
      const auto field = static_cast<std::size_t>(reader.tag());
      if (reader.wire_type() == Wire::varint && field < numbers_.size()) {
        numbers_[field] = reader.get_uint64();
      } else if (reader.wire_type() == Wire::length_delimited) {
        nested(reader.tag(), reader.get_view());
      } else {
        reader.skip();
      }
    }
  }
  explicit Numbers(data_view bytes) : Numbers(bytes, [](Field, data_view) {}) {}

  std::uint64_t operator[](Field field) const { return numbers_[static_cast<std::size_t>(field)]; }
  [[nodiscard]] std::int64_t signed_at(Field field) const {
    return static_cast<std::int64_t>((*this)[field]);
  }

 private:
  std::array<std::uint64_t, 16> numbers_{};
};

/// The ids of a stack have one, two or three bytes in no order, so a branch on each would be
/// mispredicted. Numbers of up to four bytes take none here.
std::uint64_t take_varint(const char*& next, const char* end) {
  std::uint32_t word = ~0U;
  if (end - next >= 4) {
    std::memcpy(&word, next, sizeof word);
  }
  const std::uint32_t last_bytes = ~word & 0x80808080U;
  if (last_bytes == 0) {
    return protozero::decode_varint(&next, end);
  }
  next += std::countr_zero(last_bytes) / 8 + 1;
  word &= last_bytes ^ (last_bytes - 1);
  return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) | (word >> 3 & 0xfe00000);
}

/// Takes a repeated number, packed or not.
template <typename Take>
void take_repeated(pbf_reader& reader, Take take) {
  if (reader.wire_type() == Wire::varint) {
    take(reader.get_uint64());
  } else if (reader.wire_type() == Wire::length_delimited) {
    const data_view packed = reader.get_view();
    for (const char *next = packed.data(), *end = next + packed.size(); next != end;) {
      take(take_varint(next, end));
    }
  } else {
    reader.skip();
  }
}

/// The rows of a table by their ids, which nearly always count up from 1.
class RowsById {
 public:
  void add(std::uint64_t id) {
    if (id == counted_ + std::uint64_t{1} && others_.empty()) {
      ++counted_;
    } else if (id <= counted_ || !others_.try_emplace(id, counted_ + others_.size()).second) {
      throw Error(fmt::format("the id {} is zero, or used twice", id));
    }
  }
  Index operator[](std::uint64_t id) const {
    if (id - 1 < counted_) {
      return static_cast<Index>(id - 1);
    }
    const auto found = others_.find(id);
    return found == others_.end() ? no_index : found->second;
  }

 private:
  Index counted_ = 0;
  std::unordered_map<std::uint64_t, Index> others_;
};

/// Fields may come in any order, so they are sorted by kind, and each is read after those that it
/// refers to.
class Decoder {
 public:
  Decoder(std::string_view bytes, bool known_cut) : is_cut_(known_cut) {
    try {
      for (pbf_message<ProfileField> reader(bytes.data(), bytes.size()); reader.next();) {
        sort_field(reader);
      }
    } catch (const protozero::end_of_buffer_exception&) {
      is_cut_ = true;
    }
  }

  Decoded read() && {
    read_strings();
    read_header();
    std::ranges::for_each(all(ProfileField::mapping), [&](data_view it) { read_mapping(it); });
    std::ranges::for_each(all(ProfileField::function), [&](data_view it) { read_function(it); });
    std::ranges::for_each(all(ProfileField::location), [&](data_view it) { read_location(it); });
    message_.stacks.items.reserve(sample_bytes_);  // At most: what is not used costs nothing.
    std::ranges::for_each(all(ProfileField::sample), [&](data_view it) { read_sample(it); });
    return {std::move(message_), is_cut_};
  }

 private:
  void sort_field(pbf_message<ProfileField>& reader) {
    const auto field = static_cast<std::size_t>(reader.tag());
    if (reader.tag() == ProfileField::comment) {
      take_repeated(reader, [&](std::uint64_t text) { comments_.push_back(text); });
    } else if (field < fields_.size() && reader.wire_type() == Wire::length_delimited) {
      const bool is_sample = reader.tag() == ProfileField::sample;
      fields_[field].push_back(reader.get_view());
      sample_bytes_ += is_sample ? fields_[field].back().size() : 0;
    } else if (field < fields_.size() && reader.wire_type() == Wire::varint) {
      numbers_[field] = reader.get_uint64();
    } else {
      reader.skip();
    }
  }

  [[nodiscard]] const std::vector<data_view>& all(ProfileField field) const {
    return fields_[static_cast<std::size_t>(field)];
  }
  [[nodiscard]] std::uint64_t number(ProfileField field) const {
    return numbers_[static_cast<std::size_t>(field)];
  }

  void read_strings() {
    const auto& strings = all(ProfileField::string);
    if (strings.empty()) {
      throw Error("cut short before its table of strings, without which nothing can be read");
    }
    if (!strings.front().empty()) {
      throw Error("its first string is not the empty one");
    }
    for (const data_view string : std::span(strings).subspan(1)) {
      message_.strings.append({string.data(), string.size()});
    }
  }

  /// What a cut file has lost may be missing. Else it is an error.
  void missing(std::string_view what, std::uint64_t id) const {
    if (!is_cut_) {
      throw Error(fmt::format("it refers to {} {}, which it does not have", what, id));
    }
  }
  [[nodiscard]] Text text(std::uint64_t row) const {
    if (row < message_.strings.size()) {
      return static_cast<Text>(row);
    }
    missing("string", row);
    return 0;
  }

  [[nodiscard]] ValueType value_type(data_view bytes) const {
    const Numbers<ValueTypeField> it(bytes);
    return {text(it[ValueTypeField::type]), text(it[ValueTypeField::unit])};
  }

  void read_header() {
    using enum ProfileField;
    for (const data_view bytes : all(sample_type)) {
      message_.sample_types.push_back(value_type(bytes));
    }
    if (!all(period_type).empty()) {
      message_.period_type = value_type(all(period_type).back());
    }
    for (const std::uint64_t row : comments_) {
      message_.comments.push_back(text(row));
    }
    message_.drop_frames = text(number(drop_frames));
    message_.keep_frames = text(number(keep_frames));
    message_.time_nanos = static_cast<std::int64_t>(number(time_nanos));
    message_.duration_nanos = static_cast<std::int64_t>(number(duration_nanos));
    message_.period = static_cast<std::int64_t>(number(period));
    message_.default_sample_type = text(number(default_sample_type));
    message_.doc_url = text(number(doc_url));
  }

  void read_mapping(data_view bytes) {
    using enum MappingField;
    const Numbers<MappingField> it(bytes);
    mappings_.add(it[id]);
    message_.mappings.push_back({it[start], it[limit], it[file_offset], text(it[path]),
                                 text(it[build_id]), it[has_functions] != 0, it[has_files] != 0,
                                 it[has_lines] != 0, it[has_inline_frames] != 0});
  }

  void read_function(data_view bytes) {
    using enum FunctionField;
    const Numbers<FunctionField> it(bytes);
    functions_.add(it[id]);
    message_.functions.push_back(
        {text(it[name]), text(it[system_name]), text(it[file]), it.signed_at(start_line)});
  }

  void read_location(data_view bytes) {
    Location& location = message_.locations.emplace_back();
    const Numbers<LocationField> it(bytes, [&](LocationField field, data_view nested) {
      if (field != LocationField::line) {
        return;
      }
      const Numbers<LineField> line(nested);
      const std::uint64_t id = line[LineField::function_id];
      if (const Index function = functions_[id]; function != no_index) {
        location.lines.push_back(
            {function, line.signed_at(LineField::line), line.signed_at(LineField::column)});
      } else if (id != 0) {
        missing("function", id);
      }
    });
    locations_.add(it[LocationField::id]);
    location.mapping = mappings_[it[LocationField::mapping_id]];  // pprof allows a stray one.
    location.address = it[LocationField::address];
    location.is_folded = it[LocationField::is_folded] != 0;
  }

  /// The samples of a cut file keep their weight, on a frame that says what happened.
  [[gnu::noinline]] Index lost_location(std::uint64_t id) {
    missing("location", id);
    if (lost_ == no_index) {
      lost_ = static_cast<Index>(message_.locations.size());
      message_.locations.push_back({.lines = {{static_cast<Index>(message_.functions.size())}}});
      message_.functions.push_back({message_.strings.intern("(cut off)")});
    }
    return lost_;
  }

  [[gnu::flatten]] void read_sample(data_view bytes) {
    const std::size_t values_before = message_.values.size();
    for (pbf_message<SampleField> reader(bytes); reader.next();) {
      if (reader.tag() == SampleField::location_id) {
        take_repeated(reader, [&](std::uint64_t id) {
          const Index row = locations_[id];
          message_.stacks.items.push_back(row != no_index ? row : lost_location(id));
        });
      } else if (reader.tag() == SampleField::value) {
        take_repeated(reader, [&](std::uint64_t value) {
          message_.values.push_back(static_cast<std::int64_t>(value));
        });
      } else if (reader.tag() == SampleField::label &&
                 reader.wire_type() == Wire::length_delimited) {
        const Numbers<LabelField> it(reader.get_view());
        message_.labels.items.push_back({text(it[LabelField::key]), text(it[LabelField::text]),
                                         it.signed_at(LabelField::number),
                                         text(it[LabelField::unit])});
      } else {
        reader.skip();
      }
    }
    message_.close_sample();
    if (const std::size_t count = message_.values.size() - values_before;
        count != message_.sample_types.size()) {
      throw Error(fmt::format("sample {} has {} values, for {} sample types",
                              message_.sample_count(), count, message_.sample_types.size()));
    }
  }

  Message message_;
  bool is_cut_;
  std::array<std::vector<data_view>, 16> fields_;
  std::array<std::uint64_t, 16> numbers_{};
  std::vector<std::uint64_t> comments_;
  std::size_t sample_bytes_ = 0;
  RowsById mappings_, functions_, locations_;
  Index lost_ = no_index;
};

}  // namespace

Decoded decode(std::string_view bytes, bool known_cut) {
  try {
    return Decoder(bytes, known_cut).read();
  } catch (const protozero::exception& error) {
    throw Error(fmt::format("its protocol buffer is damaged: {}", error.what()));
  }
}

}  // namespace symbolicate::pprof
