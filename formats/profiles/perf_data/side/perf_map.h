#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes/stream.h"
#include "base/string_table.h"
#include "model/address_map.h"

namespace symbolicate::perf_data {

/// A "perf-PID.map": lines of "START SIZE NAME" for the code that a process compiled. It has no
/// times, so where two lines cover one address, the later is taken.
class PerfMap {
 public:
  struct Entry {
    std::string_view name{};
    bool replaces_another = false;  ///< An earlier line gave some of its addresses another name.
  };

  explicit PerfMap(Stream& text);

  /// Its name is empty where there is none.
  [[nodiscard]] Entry at(std::uint64_t address) const {
    const Index entry = by_address_.find(address);
    return entry == no_index ? Entry() : entries_[entry];
  }
  [[nodiscard]] std::uint64_t damaged_lines() const { return damaged_lines_; }

 private:
  TextArena names_;
  std::vector<Entry> entries_;
  AddressMap by_address_;
  std::uint64_t damaged_lines_ = 0;
};

}  // namespace symbolicate::perf_data
