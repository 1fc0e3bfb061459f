#include "formats/profiles/etl/trace_logging.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <optional>

#include "base/json/writer.h"
#include "base/text.h"

namespace symbolicate::etl {
namespace {

constexpr std::uint8_t binary_type = 14;
constexpr std::uint8_t struct_type = 24;
constexpr std::uint8_t character_format = 2;
constexpr std::uint8_t boolean_format = 3;
constexpr int deepest_struct = 8;
constexpr std::size_t longest_field_name = 256;

void skip_tags(Payload& in) {
  while (in.u8() >= 0x80) {
  }
}

/// JavaScript, and so the viewer, would round a larger number.
template <typename Integer>
std::string integer_json(Integer value) {
  const std::string digits = std::to_string(value);
  return std::abs(static_cast<double>(value)) < 0x1p53 ? digits : json::quote(digits);
}

template <typename Real>
std::string real_json(Real value) {
  const std::string digits = fmt::format("{}", value);
  return std::isfinite(value) ? digits : json::quote(digits);
}

std::string hex_json(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes) {
    digits += fmt::format("{:02x}", static_cast<std::uint8_t>(byte));
  }
  return json::quote(digits);
}

std::string date_json(std::uint64_t date) {
  using namespace std::chrono;
  constexpr std::uint64_t per_second = 10'000'000;
  constexpr std::uint64_t per_day = per_second * 86'400;
  const year_month_day day(sys_days(year(1601) / 1 / 1) + days(date / per_day));
  const std::uint64_t second = date % per_day / per_second;
  return fmt::format(R"("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:07}Z")",
                     static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()), second / 3600, second / 60 % 60, second % 60,
                     date % per_second);
}

std::string system_time_json(Payload& in) {
  const std::uint16_t year = in.u16();
  const std::uint16_t month = in.u16();
  const std::uint16_t day = in.skip(2).u16();
  const std::uint16_t hour = in.u16();
  const std::uint16_t minute = in.u16();
  const std::uint16_t second = in.u16();
  return fmt::format(R"("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}")", year, month, day, hour,
                     minute, second, in.u16());
}

std::string sid_json(Payload& in) {
  const unsigned revision = in.u8();
  const unsigned parts = in.u8();
  std::string text = fmt::format("S-{}-{}", revision, in.skip(5).u8());
  for (unsigned i = 0; i < parts; ++i) {
    text += fmt::format("-{}", in.u32());
  }
  return json::quote(text);
}

/// Nothing for a type whose size is not known.
std::optional<std::string> scalar_json(std::uint8_t type, std::uint8_t format, Payload& in) {
  if (format == boolean_format && (type == 4 || type == 8)) {
    return (type == 4 ? in.u8() : in.u32()) != 0 ? "true" : "false";
  }
  if (format == character_format && (type == 4 || type == 6)) {
    return json::quote(type == 4 ? std::string(in.bytes(1)) : utf8_of_utf16(in.bytes(2)));
  }
  // clang-format off
  switch (type) {
    case 1: return json::quote(in.wide_text());
    case 2: return json::quote(in.narrow_text());
    case 3: return integer_json(std::bit_cast<std::int8_t>(in.u8()));
    case 4: return integer_json(in.u8());
    case 5: return integer_json(std::bit_cast<std::int16_t>(in.u16()));
    case 6: return integer_json(in.u16());
    case 7: return integer_json(in.i32());
    case 8: return integer_json(in.u32());
    case 9: return integer_json(std::bit_cast<std::int64_t>(in.u64()));
    case 10: return integer_json(in.u64());
    case 11: return real_json(std::bit_cast<float>(in.u32()));
    case 12: return real_json(std::bit_cast<double>(in.u64()));
    case 13: return in.u32() != 0 ? "true" : "false";
    case binary_type: case 25: return hex_json(in.bytes(in.u16()));
    case 15: return json::quote(guid_text(in.bytes(16)));
    case 16: return json::quote(to_hex(in.pointer()));
    case 17: return date_json(in.u64());
    case 18: return system_time_json(in);
    case 19: return sid_json(in);
    case 20: return json::quote(to_hex(in.u32()));
    case 21: return json::quote(to_hex(in.u64()));
    case 22: return json::quote(utf8_of_utf16(in.bytes(in.u16())));
    case 23: return json::quote(in.bytes(in.u16()));
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace

EventSchema::EventSchema(std::string_view bytes) {
  Payload in(bytes, 0);
  skip_tags(in.skip(2));
  name_ = valid_utf8(in.narrow_text());
  while (!in.at_end()) {
    fields_.push_back(read_field(in, "", 0));
  }
}

EventSchema::Field EventSchema::read_field(Payload& in, const std::string& prefix, int depth) {
  Field field{valid_utf8(in.narrow_text().substr(0, longest_field_name))};
  field.key = prefix + field.name;
  const std::uint8_t type = in.u8();
  const std::uint8_t format = type >= 0x80 ? in.u8() : 0;
  if (format >= 0x80) {
    skip_tags(in);
  }
  field.type = type & 0x1f;
  field.format = format & 0x7f;
  if ((type & 0x60) == 0x60) {  // Bytes in a form of the provider's own, which it describes here.
    in.skip(in.u16());
    field.type = binary_type;
  } else if ((type & 0x40) != 0) {
    field.counted = Field::Count::in_payload;
  } else if ((type & 0x20) != 0) {
    field.counted = Field::Count::in_schema;
    field.count = in.u16();
  }
  if (field.type == struct_type && depth == deepest_struct) {
    field.type = 0;
  }
  while (field.type == struct_type && field.members.size() < field.format && !in.at_end()) {
    field.members.push_back(read_field(in, field.key + ".", depth + 1));
  }
  return field;
}

bool EventSchema::write_element(const Field& field, Payload& in, std::size_t room,
                                std::string& out) {
  if (field.type != struct_type) {
    const auto value = scalar_json(field.type, field.format, in);
    out += value.value_or("");
    return value && !in.is_short();
  }
  out += '{';
  for (const Field& member : field.members) {
    out += (out.back() == '{' ? "" : ",") + json::quote(member.name) + ":";
    if (!write_field(member, in, room, out)) {
      return false;
    }
  }
  out += '}';
  return true;
}

bool EventSchema::write_field(const Field& field, Payload& in, std::size_t room, std::string& out) {
  if (field.counted == Field::Count::one) {
    return write_element(field, in, room, out);
  }
  const std::size_t count = field.counted == Field::Count::in_schema ? field.count : in.u16();
  if (field.format == character_format && (field.type == 4 || field.type == 6)) {
    Payload characters(in.bytes(field.type == 4 ? count : 2 * count), 0);
    out += json::quote(field.type == 4 ? std::string(characters.text()) : characters.wide_text());
    return !in.is_short();
  }
  out += '[';
  for (std::size_t i = 0; i < count; ++i) {
    out += i == 0 ? "" : ",";
    if (!write_element(field, in, room, out) || out.size() > room) {
      return false;
    }
  }
  out += ']';
  return !in.is_short();
}

bool EventSchema::read_flat(const Field& field, Payload& in, std::size_t room,
                            std::vector<Value>& out) {
  if (field.type == struct_type && field.counted == Field::Count::one) {
    return std::ranges::all_of(
        field.members, [&](const Field& member) { return read_flat(member, in, room, out); });
  }
  std::string text;
  const std::size_t before = in.rest().size();
  // An array of structs repeats their names, which could make gigabytes of a few bytes.
  if (!write_field(field, in, room, text) || text.size() > 64 * (before - in.rest().size() + 1)) {
    return false;
  }
  out.push_back({field.key, std::move(text)});
  return true;
}

bool EventSchema::read(Payload payload, std::vector<Value>& values) const {
  const std::size_t room = 64 * (payload.rest().size() + 1);
  return std::ranges::all_of(
      fields_, [&](const Field& field) { return read_flat(field, payload, room, values); });
}

}  // namespace symbolicate::etl
