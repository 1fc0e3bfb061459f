#include <spawn.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "base/os/posix/descriptors.h"

namespace symbolicate {

void close_other_descriptors(posix_spawn_file_actions_t& actions) {
#if __GLIBC_PREREQ(2, 34)
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#else
  // Ours close by themselves; this is for those of a host. One that has gone by then does no harm.
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_proc)) {
    if (const int descriptor = std::stoi(entry.path().filename()); descriptor > STDERR_FILENO) {
      posix_spawn_file_actions_addclose(&actions, descriptor);
    }
  }
#endif
}

}  // namespace symbolicate
