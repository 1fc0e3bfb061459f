#include "base/bytes/buffer.h"

#include <algorithm>
#include <new>
#include <tuple>

#include "base/os/memory.h"

namespace symbolicate {

std::span<char> Buffer::room(std::size_t count) {
  size_ = size();
  if (!data_ || capacity_ - size_ < count) {
    const std::size_t capacity = std::max({size_ + count, size_ + size_ / 4, std::size_t{64}});
    auto* grown = static_cast<char*>(std::realloc(data_.get(), capacity));
    if (grown == nullptr) {
      throw std::bad_alloc();
    }
    std::ignore = data_.release();
    data_.reset(grown);
    capacity_ = capacity;
    ask_for_huge_pages(grown, capacity);
  }
  return {data_.get() + size_, capacity_ - size_};
}

void Buffer::append(std::string_view bytes) {
  std::ranges::copy(bytes, room(bytes.size()).data());
  size_ += bytes.size();
}

}  // namespace symbolicate
