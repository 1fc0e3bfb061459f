#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace symbolicate {

static_assert(std::endian::native == std::endian::little);

/// Takes little-endian fields off the start of a record. Past its end they are zero or empty, and
/// `is_short` says so, so that a parser checks once, when it is done.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::uint64_t count) {
    if (count > rest_.size()) {
      is_short_ = true;
      return rest_ = {};
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  /// `count` items of `size` bytes each.
  std::string_view array(std::uint64_t count, std::uint64_t size) {
    return bytes(count > rest_.size() ? count : count * size);
  }
  std::uint8_t u8() { return number<std::uint8_t>(); }
  std::uint16_t u16() { return number<std::uint16_t>(); }
  std::uint32_t u32() { return number<std::uint32_t>(); }
  std::int32_t i32() { return number<std::int32_t>(); }
  std::uint64_t u64() { return number<std::uint64_t>(); }
  /// Text up to a NUL, which is taken too; or up to the end.
  std::string_view text() {
    const std::string_view taken = bytes(std::min(rest_.find('\0'), rest_.size()));
    bytes(rest_.empty() ? 0 : 1);
    return taken;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool is_short() const { return is_short_; }

 private:
  template <typename Number>
  Number number() {
    Number value = 0;
    if (const auto taken = bytes(sizeof value); !taken.empty()) {
      std::memcpy(&value, taken.data(), sizeof value);
    }
    return value;
  }

  std::string_view rest_;
  bool is_short_ = false;
};

}  // namespace symbolicate
