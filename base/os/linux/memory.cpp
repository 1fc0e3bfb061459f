#include "base/os/memory.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>

#include "base/errors.h"

namespace symbolicate {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t offset_in_page(const char* data) {
  return reinterpret_cast<std::uintptr_t>(data) % page_size();
}

/// For every page that holds some of `part`.
void advise(std::string_view part, int advice) {
  const std::size_t slack = offset_in_page(part.data());
  madvise(const_cast<char*>(part.data() - slack), part.size() + slack, advice);
}

}  // namespace

std::shared_ptr<char> reserve_pages(std::size_t size) {
  void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw_system_error("cannot reserve memory");
  }
  madvise(memory, size, MADV_HUGEPAGE);
  return {static_cast<char*>(memory), [size](char* start) { munmap(start, size); }};
}

bool has_memory_limit() {
  rlimit space{};
  rlimit data{};
  return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
         (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

void ask_for_huge_pages(char* data, std::size_t size) {
  if (size >= std::size_t{8} << 20) {
    advise({data, size}, MADV_HUGEPAGE);
  }
}

void discard_pages(std::string_view part) {
  if (part.size() >= std::size_t{1} << 20) {
    part.remove_prefix(page_size() - offset_in_page(part.data()));
    part.remove_suffix(part.size() % page_size());
    advise(part, MADV_DONTNEED);
  }
}

void release_mapped_pages(std::string_view part) { advise(part, MADV_DONTNEED); }

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void return_freed_memory() { malloc_trim(0); }

}  // namespace symbolicate
