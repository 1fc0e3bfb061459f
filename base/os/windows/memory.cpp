#include "base/os/memory.h"

#include <malloc.h>

#include "base/os/windows/system.h"

namespace symbolicate {

std::shared_ptr<char> reserve_pages(std::size_t size) {
  void* const memory = VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  check(memory != nullptr, "cannot reserve memory", ErrorKind::data);
  return {static_cast<char*>(memory), [](char* start) { VirtualFree(start, 0, MEM_RELEASE); }};
}

bool has_memory_limit() {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  return QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &limits,
                                   sizeof limits, nullptr) != 0 &&
         (limits.BasicLimitInformation.LimitFlags &
          (JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY)) != 0;
}

// They need a privilege that users do not have.
void ask_for_huge_pages(char* /*data*/, std::size_t /*size*/) {}

void discard_pages(std::string_view part) {
  if (part.size() >= std::size_t{1} << 20) {
    release_mapped_pages(part);
  }
}

// To unlock pages that are not locked takes them out of the working set.
void release_mapped_pages(std::string_view part) {
  VirtualUnlock(const_cast<char*>(part.data()), part.size());
}

// The system's heap has no setting for this.
void keep_freed_memory() {}

void return_freed_memory() { _heapmin(); }

}  // namespace symbolicate
