#include "formats/io/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <tuple>

namespace symbolicate {
namespace {

/// Faulting a large buffer in by small pages takes as long as inflating into it.
void ask_for_huge_pages([[maybe_unused]] char* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  if (size >= std::size_t{8} << 20) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t into_page = reinterpret_cast<std::uintptr_t>(data) % page;
    madvise(data - into_page, size + into_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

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
