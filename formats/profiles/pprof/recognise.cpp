#include <protozero/pbf_message.hpp>

#include "formats/profiles/pprof/fields.h"
#include "formats/profiles/pprof/message.h"

namespace symbolicate::pprof {
namespace {

using protozero::pbf_wire_type;

/// Whether a message has fields, and only those up to `last`.
template <typename Field>
bool has_fields_up_to(protozero::data_view bytes, Field last) {
  try {
    for (protozero::pbf_message<Field> reader(bytes); reader.next(); reader.skip()) {
      if (reader.tag() > last || reader.wire_type() == pbf_wire_type::fixed32 ||
          reader.wire_type() == pbf_wire_type::fixed64) {
        return false;
      }
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return !bytes.empty();
}

enum class Evidence : std::uint8_t { against, none, table };

Evidence take_evidence(protozero::pbf_message<ProfileField>& reader) {
  if (reader.wire_type() == pbf_wire_type::varint) {
    reader.skip();
    return reader.tag() > ProfileField::string && reader.tag() <= ProfileField::doc_url
               ? Evidence::none
               : Evidence::against;
  }
  if (reader.wire_type() != pbf_wire_type::length_delimited) {
    return Evidence::against;
  }
  const ProfileField field = reader.tag();
  const protozero::data_view bytes = reader.get_view();
  const auto table = [&](auto last) {
    return has_fields_up_to(bytes, last) ? Evidence::table
           : bytes.empty()               ? Evidence::none
                                         : Evidence::against;
  };
  switch (field) {
    case ProfileField::sample_type:
    case ProfileField::period_type:
      return table(ValueTypeField::unit);
    case ProfileField::sample:
      return table(SampleField::label);
    case ProfileField::mapping:
      return table(MappingField::has_inline_frames);
    case ProfileField::location:
      return table(LocationField::is_folded);
    case ProfileField::function:
      return table(FunctionField::start_line);
    case ProfileField::string:
      return bytes.empty() ? Evidence::table : Evidence::none;
    default:
      return field == ProfileField::comment ? Evidence::none : Evidence::against;
  }
}

}  // namespace

bool is_message(std::string_view head) {
  constexpr int enough = 2;
  int tables = 0;
  try {
    for (protozero::pbf_message<ProfileField> reader(head.data(), head.size());
         tables < enough && reader.next();) {
      const Evidence evidence = take_evidence(reader);
      if (evidence == Evidence::against) {
        return false;
      }
      tables += evidence == Evidence::table ? 1 : 0;
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return tables == enough;
}

}  // namespace symbolicate::pprof
