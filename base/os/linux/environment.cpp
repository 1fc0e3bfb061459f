#include "base/os/environment.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <sys/auxv.h>

#include <algorithm>
#include <thread>

#include "base/os/paths.h"

namespace symbolicate {
namespace {

template <typename Type>
const Type* auxiliary_pointer(unsigned long key) {
  return reinterpret_cast<const Type*>(getauxval(key));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

unsigned processor_count() {
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<unsigned>(CPU_COUNT(&allowed));
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

std::string own_file() {
  Dl_info info{};
  link_map* module = nullptr;
  dladdr1(reinterpret_cast<const void*>(&own_file), &info, reinterpret_cast<void**>(&module),
          RTLD_DL_LINKMAP);
  if (module != nullptr && module->l_name[0] != '\0') {
    return real_path(module->l_name);
  }
  // A bare chroot has no /proc. The path that we were started by holds until we change directory.
  return real_path(path_exists("/proc/self/exe") ? "/proc/self/exe"
                                                 : auxiliary_pointer<char>(AT_EXECFN));
}

bool has_kernel_files() { return true; }

std::string_view own_vdso() {
  const auto* const header = auxiliary_pointer<ElfW(Ehdr)>(AT_SYSINFO_EHDR);
  if (header == nullptr) {
    return {};
  }
  return {reinterpret_cast<const char*>(header),
          header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize};
}

}  // namespace symbolicate
