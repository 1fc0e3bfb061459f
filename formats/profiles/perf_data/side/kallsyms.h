#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>

#include "base/bytes/stream.h"
#include "base/string_table.h"

namespace symbolicate::perf_data {

inline constexpr const char* own_kallsyms_path = "/proc/kallsyms";

/// A copy of /proc/kallsyms: the functions of a kernel and its modules, where they lay in one boot.
class Kallsyms {
 public:
  explicit Kallsyms(Stream& text);

  /// Without permission to see addresses, all read as zero.
  [[nodiscard]] bool is_empty() const { return symbols_.empty(); }
  /// Of the function there; else empty.
  [[nodiscard]] std::string_view name_at(std::uint64_t address) const;
  /// Of a symbol of any type in the kernel proper.
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const;

 private:
  struct Line {
    std::uint64_t address;
    std::string_view name;
    Index module;
    bool is_code;
    bool is_global;
  };

  TextArena names_;
  /// By address, and there the best name last. A vector would take twice the memory as it grew.
  std::deque<Line> symbols_;
};

}  // namespace symbolicate::perf_data
