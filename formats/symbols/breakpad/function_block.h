#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/symbols/breakpad/records.h"

namespace symbolicate::breakpad {

/// Answers for some addresses from one function's records, parsing as few of them as it can.
class FunctionBlock {
 public:
  /// `block` begins with the FUNC record. `addresses` are rising, and inside the function.
  void read(std::string_view block, std::span<const std::uint64_t> addresses);

  [[nodiscard]] std::string_view name() const { return name_; }
  /// The calls inlined at the nth address, outermost first.
  [[nodiscard]] std::span<const InlineRecord> inlines_at(std::size_t n) const {
    return inlines_[n];
  }
  [[nodiscard]] const std::optional<LineRecord>& line_at(std::size_t n) const { return lines_[n]; }
  /// Where the lines begin that it came across and could not parse.
  [[nodiscard]] std::span<const char* const> bad_lines() const { return bad_lines_; }

 private:
  void add_record(std::string_view line);
  bool add_inline(std::string_view line);
  /// Calls `visit(n)` for each address in the range.
  template <typename Visit>
  void for_each_covered(std::uint64_t start, std::uint64_t size, Visit visit) const;

  std::span<const std::uint64_t> addresses_;
  std::string_view name_;
  std::vector<std::vector<InlineRecord>> inlines_;
  std::vector<std::optional<LineRecord>> lines_;
  std::vector<const char*> bad_lines_;
};

}  // namespace symbolicate::breakpad
