#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/profiles/perf_data/file/records.h"
#include "model/tracker/events.h"

namespace symbolicate::perf_data {

/// What a sample may hold: the bits of `sample_type`.
enum class Field : std::uint8_t {
  address = 0,
  task = 1,
  time = 2,
  data_address = 3,
  counters = 4,
  call_chain = 5,
  id = 6,
  cpu = 7,
  period = 8,
  stream_id = 9,
  raw = 10,
  branches = 11,
  registers = 12,
  stack = 13,
  identifier = 16,
};

/// An event that was recorded, and the layout of its records: the kernel's `perf_event_attr`.
struct Attribute {
  explicit Attribute(std::string_view bytes);

  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t period = 0;  ///< Or a frequency, if `is_frequency`.
  std::uint64_t sample_type = 0;
  std::uint64_t read_format = 0;
  std::uint64_t flags = 0;
  std::uint64_t branch_sample_type = 0;
  std::uint64_t register_mask = 0;
  std::uint32_t clock = 0;
  std::string name{};  ///< As the recording gives it; else made from `type` and `config`.

  [[nodiscard]] bool has(Field field) const {
    return (sample_type >> static_cast<unsigned>(field) & 1) != 0;
  }
  /// Whether the threads that a recorded one starts are recorded too, under the same ids.
  [[nodiscard]] bool is_inherited() const { return (flags >> 1 & 1) != 0; }
  [[nodiscard]] bool is_frequency() const { return (flags >> 10 & 1) != 0; }
  /// Whether records other than samples end in their task and time.
  [[nodiscard]] bool stamps_all_records() const { return (flags >> 18 & 1) != 0; }
  [[nodiscard]] bool has_monotonic_clock() const { return (flags >> 25 & 1) != 0 && clock == 1; }
  /// ":u" or ":k" for an event that leaves out the kernel, or the programs.
  [[nodiscard]] std::string_view modifier() const;
};

/// Whose a record is, and when it was made.
struct Stamp {
  event::Task task{};
  std::optional<std::uint64_t> time{};
};

/// A recording's events. Each has many ids, by which its records name it.
class Attributes {
 public:
  /// `ids` are eight bytes each.
  void add(std::string_view attribute, std::string_view ids);
  void add_id(std::uint64_t id, std::uint64_t attribute);

  [[nodiscard]] Index size() const { return static_cast<Index>(all_.size()); }
  [[nodiscard]] Attribute& operator[](Index index) { return all_[index]; }
  [[nodiscard]] const Attribute& operator[](Index index) const { return all_[index]; }
  /// `no_index` for an id that no event has.
  [[nodiscard]] Index of_id(std::uint64_t id) const;
  [[nodiscard]] Index of_sample(std::string_view body) const;
  /// From the end of a record of the kernel's that is no sample.
  [[nodiscard]] Stamp stamp_of(std::string_view body) const;

 private:
  std::vector<Attribute> all_;
  std::unordered_map<std::uint64_t, Index> by_id_;
};

}  // namespace symbolicate::perf_data
