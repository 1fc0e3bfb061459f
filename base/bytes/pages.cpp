#include "base/bytes/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace symbolicate {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t offset_in_page(const char* data) {
  return reinterpret_cast<std::uintptr_t>(data) % page_size();
}

}  // namespace

void ask_for_huge_pages([[maybe_unused]] char* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  if (size >= std::size_t{8} << 20) {
    madvise(data - offset_in_page(data), size + offset_in_page(data), MADV_HUGEPAGE);
  }
#endif
}

void discard_pages(std::string_view part) {
  if (part.size() >= std::size_t{1} << 20) {
    part.remove_prefix(page_size() - offset_in_page(part.data()));
    madvise(const_cast<char*>(part.data()), part.size() - part.size() % page_size(), MADV_DONTNEED);
  }
}

}  // namespace symbolicate
