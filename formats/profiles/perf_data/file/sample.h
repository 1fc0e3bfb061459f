#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/profiles/perf_data/file/attributes.h"

namespace symbolicate::perf_data {

/// The views are of the record, and empty where it has no such field.
struct SampleRecord {
  Index attribute = 0;
  Stamp stamp{};
  std::optional<std::uint64_t> address{};
  std::uint64_t period = 1;
  std::string_view counters{};    ///< For `counters_of`.
  std::string_view call_chain{};  ///< Eight bytes for each entry, innermost first.
  /// The processor's own record of calls (`--call-graph lbr`): from, to and flags, latest first.
  std::string_view calls{};
  bool is_64_bit = false;  ///< The process that `registers` are of.
  std::string_view registers{};
  std::string_view stack{};  ///< The valid part of the copy.
};

/// Fills a new `sample`. False if it is too short for its fields, or of no known event.
[[nodiscard]] bool parse_sample(const Attributes& attributes, std::string_view body,
                                SampleRecord& sample);

/// How far an event had counted when another of its group took a sample.
struct CounterValue {
  std::uint64_t id = 0;
  std::uint64_t value = 0;
};
[[nodiscard]] std::vector<CounterValue> counters_of(const Attribute& attribute,
                                                    const SampleRecord& sample);

}  // namespace symbolicate::perf_data
