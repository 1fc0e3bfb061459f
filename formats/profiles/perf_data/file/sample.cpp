#include "formats/profiles/perf_data/file/sample.h"

#include <bit>

#include "base/bytes/fields.h"

namespace symbolicate::perf_data {
namespace {

/// The layout of a sample's counters: `read_format`.
struct CounterFormat {
  std::uint64_t bits;

  [[nodiscard]] bool is_group() const { return (bits & 8) != 0; }
  [[nodiscard]] bool has_ids() const { return (bits & 4) != 0; }
  [[nodiscard]] std::uint64_t times_size() const { return size_of_bits(3); }
  /// The value, and the id and count of losses that may follow it.
  [[nodiscard]] std::uint64_t member_size() const { return 8 + size_of_bits(4 | 16); }
  [[nodiscard]] std::uint64_t size_of_bits(std::uint64_t mask) const {
    return static_cast<std::uint64_t>(std::popcount(bits & mask)) * 8;
  }
};

/// The members of a group; nothing for a lone counter, whose samples have their period.
std::string_view take_counters(Fields& fields, CounterFormat format) {
  if (!format.is_group()) {
    fields.bytes(format.times_size() + format.member_size());
    return {};
  }
  const std::uint64_t count = fields.u64();
  fields.bytes(format.times_size());
  return fields.array(count, format.member_size());
}

/// The branches, if they are a stack of calls.
std::string_view take_branches(Fields& fields, std::uint64_t type) {
  const bool are_calls = (type >> 11 & 1) != 0;
  const bool have_index = (type >> 17 & 1) != 0;
  const bool have_counters = (type >> 19 & 1) != 0;
  const std::uint64_t count = fields.u64();
  fields.bytes(have_index ? 8 : 0);
  const std::string_view branches = fields.array(count, 24);
  fields.array(have_counters ? count : 0, 8);
  return are_calls ? branches : std::string_view();
}

void take_user_state(Fields& fields, const Attribute& attribute, SampleRecord& sample) {
  if (const std::uint64_t abi = attribute.has(Field::registers) ? fields.u64() : 0; abi != 0) {
    sample.is_64_bit = abi == 2;
    sample.registers =
        fields.array(static_cast<std::uint64_t>(std::popcount(attribute.register_mask)), 8);
  }
  if (const std::uint64_t size = attribute.has(Field::stack) ? fields.u64() : 0; size != 0) {
    const std::string_view copy = fields.bytes(size);
    sample.stack = copy.substr(0, fields.u64());
  }
}

}  // namespace

[[gnu::flatten]] bool parse_sample(const Attributes& attributes, std::string_view body,
                                   SampleRecord& sample) {
  sample.attribute = attributes.of_sample(body);
  if (sample.attribute == no_index) {
    return false;
  }
  const Attribute& attribute = attributes[sample.attribute];
  Fields fields(body);
  const auto skip = [&](auto... unused) {
    fields.bytes(((attribute.has(unused) ? 8U : 0U) + ...));
  };
  skip(Field::identifier);
  if (attribute.has(Field::address)) {
    sample.address = fields.u64();
  }
  if (attribute.has(Field::task)) {
    sample.stamp.task = {fields.i32(), fields.i32()};
  }
  if (attribute.has(Field::time)) {
    sample.stamp.time = fields.u64();
  }
  skip(Field::data_address, Field::id, Field::stream_id, Field::cpu);
  sample.period = attribute.has(Field::period) ? fields.u64()
                  : attribute.is_frequency()   ? 1
                                               : attribute.period;
  if (attribute.has(Field::counters)) {
    sample.counters = take_counters(fields, {attribute.read_format});
  }
  if (attribute.has(Field::call_chain)) {
    sample.call_chain = fields.array(fields.u64(), 8);
  }
  if (attribute.has(Field::raw)) {
    fields.bytes(fields.u32());
  }
  if (attribute.has(Field::branches)) {
    sample.calls = take_branches(fields, attribute.branch_sample_type);
  }
  take_user_state(fields, attribute, sample);
  return !fields.is_short();
}

std::vector<CounterValue> counters_of(const Attribute& attribute, const SampleRecord& sample) {
  const CounterFormat format{attribute.read_format};
  std::vector<CounterValue> counters;
  for (Fields members(sample.counters); format.has_ids() && !members.at_end();) {
    Fields member(members.bytes(format.member_size()));
    const std::uint64_t value = member.u64();
    counters.push_back({member.u64(), value});
  }
  return counters;
}

}  // namespace symbolicate::perf_data
