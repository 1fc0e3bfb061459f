#include <algorithm>
#include <protozero/pbf_builder.hpp>

#include "base/text.h"
#include "formats/profiles/pprof/fields.h"
#include "formats/profiles/pprof/message.h"

namespace symbolicate::pprof {
namespace {

using protozero::pbf_builder;

/// Writes numbers into fields that count up from 1, less those that are 0.
template <typename Field, typename... Number>
void add_numbers(pbf_builder<Field>& builder, Number... numbers) {
  std::uint32_t field = 0;
  for (const std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
    ++field;
    if (number != 0) {
      builder.add_uint64(static_cast<Field>(field), number);
    }
  }
}

/// `no_index` wraps round to 0, which is no id.
Index id_of(std::size_t row) { return static_cast<Index>(row + 1); }

class Encoder {
 public:
  Encoder(const Message& message, Sink& out) : message_(message), out_(out) {}

  void write() {
    for (const ValueType& type : message_.sample_types) {
      write_numbers<ValueTypeField>(ProfileField::sample_type, type.type, type.unit);
    }
    // Strings come before samples, so that the start of a file is of use without its end.
    for (const std::string_view text : message_.strings) {
      write_field(ProfileField::string, valid_utf8(text));
    }
    write_header();
    write_tables();
    for (std::size_t sample = 0; sample < message_.sample_count(); ++sample) {
      write_sample(sample);
    }
  }

 private:
  void write_header() {
    if (const auto& type = message_.period_type) {
      write_numbers<ValueTypeField>(ProfileField::period_type, type->type, type->unit);
    }
    std::string bytes;
    pbf_builder<ProfileField> profile(bytes);
    for (const auto& [field, number] : std::initializer_list<std::pair<ProfileField, std::int64_t>>{
             {ProfileField::drop_frames, message_.drop_frames},
             {ProfileField::keep_frames, message_.keep_frames},
             {ProfileField::time_nanos, message_.time_nanos},
             {ProfileField::duration_nanos, message_.duration_nanos},
             {ProfileField::period, message_.period},
             {ProfileField::default_sample_type, message_.default_sample_type},
             {ProfileField::doc_url, message_.doc_url}}) {
      if (number != 0) {
        profile.add_int64(field, number);
      }
    }
    profile.add_packed_uint32(ProfileField::comment, message_.comments.begin(),
                              message_.comments.end());
    out_.write(bytes);
  }

  void write_tables() {
    for (std::size_t row = 0; const Mapping& it : message_.mappings) {
      write_numbers<MappingField>(ProfileField::mapping, id_of(row++), it.start, it.limit,
                                  it.file_offset, it.path, it.build_id, it.has_functions,
                                  it.has_files, it.has_lines, it.has_inline_frames);
    }
    for (std::size_t row = 0; const Function& it : message_.functions) {
      write_numbers<FunctionField>(ProfileField::function, id_of(row++), it.name, it.system_name,
                                   it.file, it.start_line);
    }
    for (std::size_t row = 0; const Location& it : message_.locations) {
      pbf_builder<LocationField> location(fresh());
      add_numbers(location, id_of(row++), id_of(it.mapping), it.address, 0, it.is_folded);
      for (const Line& line : it.lines) {
        pbf_builder<LineField> nested(location, LocationField::line);
        add_numbers(nested, id_of(line.function), line.line, line.column);
      }
      write_field(ProfileField::location, content_);
    }
  }

  void write_sample(std::size_t row) {
    pbf_builder<SampleField> sample(fresh());
    ids_.resize(message_.stacks[row].size());
    std::ranges::transform(message_.stacks[row], ids_.begin(), id_of);
    sample.add_packed_uint32(SampleField::location_id, ids_.begin(), ids_.end());
    const std::size_t types = message_.sample_types.size();
    const auto values = std::span(message_.values).subspan(row * types, types);
    sample.add_packed_int64(SampleField::value, values.begin(), values.end());
    for (const Label& it : message_.labels[row]) {
      pbf_builder<LabelField> label(sample, SampleField::label);
      add_numbers(label, it.key, it.text, it.number, it.unit);
    }
    write_field(ProfileField::sample, content_);
  }

  template <typename Field, typename... Number>
  void write_numbers(ProfileField field, Number... numbers) {
    pbf_builder<Field> builder(fresh());
    add_numbers(builder, numbers...);
    write_field(field, content_);
  }

  void write_field(ProfileField field, const std::string& content) {
    field_.clear();
    pbf_builder<ProfileField>(field_).add_bytes(field, content);
    out_.write(field_);
  }

  std::string& fresh() {
    content_.clear();
    return content_;
  }

  const Message& message_;
  Sink& out_;
  std::string content_;
  std::string field_;
  std::vector<Index> ids_;
};

}  // namespace

void encode(const Message& message, Sink& out) { Encoder(message, out).write(); }

}  // namespace symbolicate::pprof
