#include "formats/profiles/perf_data/file/attributes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/bytes/fields.h"

namespace symbolicate::perf_data {
namespace {

std::string name_from_numbers(std::uint32_t type, std::uint64_t config) {
  static constexpr std::array hardware{"cycles",
                                       "instructions",
                                       "cache-references",
                                       "cache-misses",
                                       "branches",
                                       "branch-misses",
                                       "bus-cycles",
                                       "stalled-cycles-frontend",
                                       "stalled-cycles-backend",
                                       "ref-cycles"};
  static constexpr std::array software{
      "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
      "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
  // On a hybrid processor, the upper half says which kind of core.
  if (const auto kind = static_cast<std::uint32_t>(config); type == 0 && kind < hardware.size()) {
    return hardware[kind];
  }
  if (type == 1 && config < software.size()) {
    return software[config];
  }
  return fmt::format("event-{}-{:#x}", type, config);
}

/// The room that those of `fields` take which the event's records have.
std::size_t size_of(const Attribute& attribute, std::initializer_list<Field> fields) {
  const auto count = std::ranges::count_if(fields, [&](Field it) { return attribute.has(it); });
  return static_cast<std::size_t>(count) * 8;
}

std::string_view last_bytes(std::string_view body, std::size_t count) {
  return count <= body.size() ? body.substr(body.size() - count) : std::string_view();
}

}  // namespace

Attribute::Attribute(std::string_view bytes) {
  Fields fields(bytes);  // An old kernel's is shorter, and what it lacks reads as zero.
  type = fields.u32();
  fields.u32();
  config = fields.u64();
  period = fields.u64();
  sample_type = fields.u64();
  read_format = fields.u64();
  flags = fields.u64();
  fields.bytes(24);
  branch_sample_type = fields.u64();
  register_mask = fields.u64();
  fields.u32();
  clock = fields.u32();
  name = name_from_numbers(type, config).append(modifier());
}

std::string_view Attribute::modifier() const {
  const std::uint64_t excluded = flags >> 4 & 3;
  return excluded == 1 ? ":k" : excluded == 2 ? ":u" : "";
}

void Attributes::add(std::string_view attribute, std::string_view ids) {
  all_.emplace_back(attribute);
  for (Fields fields(ids); fields.rest().size() >= 8;) {
    add_id(fields.u64(), all_.size() - 1);
  }
}

void Attributes::add_id(std::uint64_t id, std::uint64_t attribute) {
  if (attribute < all_.size()) {
    by_id_[id] = static_cast<Index>(attribute);
  }
}

Index Attributes::of_id(std::uint64_t id) const {
  const auto found = by_id_.find(id);
  if (found != by_id_.end()) {
    return found->second;
  }
  return id == 0 && !all_.empty() ? 0 : no_index;  // The records that perf makes up have 0.
}

Index Attributes::of_sample(std::string_view body) const {
  if (all_.size() <= 1) {
    return all_.empty() ? no_index : 0;
  }
  // The id lies at the same place for all events.
  const Attribute& first = all_[0];
  Fields fields(body);
  if (!first.has(Field::identifier)) {
    if (!first.has(Field::id)) {
      return 0;
    }
    fields.bytes(size_of(first, {Field::address, Field::task, Field::time, Field::data_address}));
  }
  return of_id(fields.u64());
}

Stamp Attributes::stamp_of(std::string_view body) const {
  if (all_.empty() || !all_[0].stamps_all_records()) {
    return {};
  }
  // Without an identifier, all events have the same fields here.
  const Index index = all_[0].has(Field::identifier) ? of_id(Fields(last_bytes(body, 8)).u64()) : 0;
  const Attribute& attribute = all_[index == no_index ? 0 : index];
  Fields fields(
      last_bytes(body, size_of(attribute, {Field::task, Field::time, Field::id, Field::stream_id,
                                           Field::cpu, Field::identifier})));
  Stamp stamp;
  if (attribute.has(Field::task)) {
    stamp.task = {fields.i32(), fields.i32()};
  }
  if (attribute.has(Field::time)) {
    stamp.time = fields.u64();
  }
  return stamp;
}

}  // namespace symbolicate::perf_data
