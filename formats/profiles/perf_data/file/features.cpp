#include "formats/profiles/perf_data/file/features.h"

#include <algorithm>
#include <array>

#include "base/bytes/fields.h"
#include "base/text.h"
#include "formats/profiles/perf/paths.h"
#include "formats/symbols/native/build_id.h"

namespace symbolicate::perf_data {
namespace {

std::string_view take_padded_text(Fields& fields) {
  return Fields(fields.bytes(fields.u32())).text();
}

void name_events(std::string_view section, Attributes& attributes) {
  Fields fields(section);
  const std::uint32_t count = fields.u32();
  const std::uint32_t attribute_size = fields.u32();
  for (Index place = 0; place < count && !fields.is_short(); ++place) {
    fields.bytes(attribute_size);
    const std::uint32_t id_count = fields.u32();
    const std::string_view name = take_padded_text(fields);
    const std::string_view ids = fields.array(id_count, 8);
    const Index index = ids.empty() ? place : attributes.of_id(Fields(ids).u64());
    if (index < attributes.size() && !name.empty()) {
      attributes[index].name = name;
    }
  }
}

/// From simpleperf's lines of "NAME,TYPE,CONFIG".
void name_events_by_number(std::string_view lines, Attributes& attributes) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string_view> names;
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    const std::string_view name = take_until(line, ',');
    const auto type = parse_decimal(take_until(line, ','));
    if (const auto config = parse_decimal(line); type && config) {
      names.try_emplace({*type, *config}, name);
    }
  }
  for (Index index = 0; index < attributes.size(); ++index) {
    Attribute& attribute = attributes[index];
    if (const auto name = names.find({attribute.type, attribute.config}); name != names.end()) {
      attribute.name = std::string(name->second).append(attribute.modifier());
    }
  }
}

std::string_view value_or_empty(const std::map<std::string, std::string, std::less<>>& map,
                                std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? std::string_view() : found->second;
}

}  // namespace

bool is_wanted_feature(std::uint64_t feature) {
  using enum Feature;
  static constexpr std::array wanted{build_ids,    host,        perf_version,
                                     arch,         event_names, clocks,
                                     symbol_files, properties,  symbol_files2};
  return std::ranges::any_of(wanted,
                             [&](Feature it) { return static_cast<std::uint64_t>(it) == feature; });
}

void Features::add(std::uint64_t feature, std::string_view section, Attributes& attributes) {
  if (!is_wanted_feature(feature)) {
    return;
  }
  Fields fields(section);
  switch (static_cast<Feature>(feature)) {
    case Feature::build_ids:
      while (!fields.at_end()) {
        fields.u32();
        const std::uint16_t misc = fields.u16();
        add_build_id({RecordType::build_id, misc, fields.bytes(fields.u16() - std::uint64_t{8})});
      }
      break;
    case Feature::host:
      host = take_padded_text(fields);
      break;
    case Feature::perf_version:
      perf_version = take_padded_text(fields);
      break;
    case Feature::arch:
      arch = take_padded_text(fields);
      break;
    case Feature::event_names:
      name_events(section, attributes);
      break;
    case Feature::clocks: {
      fields.u64();
      const std::uint64_t wall = fields.u64();
      wall_clock_offset = wall - fields.u64();
      break;
    }
    case Feature::symbol_files:
      symbol_files = section;
      break;
    case Feature::symbol_files2:
      symbol_files2 = section;
      break;
    default:
      while (!fields.at_end()) {
        const std::string key(fields.text());
        properties[key] = fields.text();
      }
      name_events_by_number(property("event_type_info"), attributes);
  }
}

void Features::add_build_id(const Record& record) {
  Fields fields(record.body);
  fields.u32();
  std::string_view id = fields.bytes(20);
  const std::uint8_t size = Fields(fields.bytes(4)).u8();
  std::string_view path = fields.text();
  if (fields.is_short() || record.is_of_guest()) {
    return;
  }
  if ((record.misc & 0x8000) != 0) {
    id = id.substr(0, size);
  } else {
    while (id.ends_with(std::string_view("\0\0\0\0", 4))) {
      id.remove_suffix(4);
    }
  }
  // perf lists the kernel under the path of its vmlinux, if it found one.
  if (record.is_of_kernel() && base_name(path).starts_with("vmlinux")) {
    path = perf::kernel_name;
  }
  const std::string hex = hex_of_bytes(id);
  if (std::string& listed = build_ids.try_emplace(std::string(path), hex).first->second;
      listed != hex) {
    listed.clear();
  }
}

std::string_view Features::build_id(std::string_view path) const {
  return value_or_empty(build_ids, path);
}

std::string_view Features::property(std::string_view key) const {
  return value_or_empty(properties, key);
}

}  // namespace symbolicate::perf_data
