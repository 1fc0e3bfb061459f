#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <string_view>

namespace symbolicate {

/// Bytes that grow without being cleared first and, once large, without being copied.
/// The data is aligned for any type.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::string_view bytes) { append(bytes); }

  [[nodiscard]] char* data() { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }
  [[nodiscard]] std::string_view view() const { return {data_.get(), size()}; }

  /// Room for at least `count` bytes after the end. `resize` then keeps what was written there.
  std::span<char> room(std::size_t count);
  /// Sets the size, which must lie within the content and the last `room`.
  void resize(std::size_t size) { size_ = size; }
  void append(std::string_view bytes);

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };
  std::unique_ptr<char, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace symbolicate
