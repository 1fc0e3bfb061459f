#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/bytes/fields.h"

namespace symbolicate::etl {

/// The little-endian number at `offset`, which must lie within `bytes`.
template <typename Number>
[[nodiscard]] Number number_at(std::string_view bytes, std::size_t offset) {
  Number value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

[[nodiscard]] std::string utf8_of_utf16(std::string_view bytes);
/// 16 bytes as "00112233-4455-6677-8899-aabbccddeeff".
[[nodiscard]] std::string guid_text(std::string_view bytes);

/// The packed fields of an event, whose pointers are as wide as those of whoever logged it.
class Payload : public Fields {
 public:
  Payload(std::string_view content, unsigned pointer_size)
      : Fields(content), pointer_size_(pointer_size) {}

  [[nodiscard]] unsigned pointer_size() const { return pointer_size_; }

  Payload& skip(std::size_t count) {
    bytes(count);
    return *this;
  }
  Payload& skip_pointers(std::size_t count) { return skip(count * pointer_size_); }

  std::uint64_t pointer() { return pointer_size_ == 4 ? u32() : u64(); }

  /// 8-bit text up to a NUL, or to the end. Where there is not even a NUL, the payload is short.
  std::string_view narrow_text() { return at_end() ? bytes(1) : text(); }
  /// The same for UTF-16, as UTF-8.
  std::string wide_text();

 private:
  unsigned pointer_size_;
};

}  // namespace symbolicate::etl
