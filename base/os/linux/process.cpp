#include <spawn.h>
#include <unistd.h>

#include "base/os/posix/descriptors.h"

namespace symbolicate {

void close_other_descriptors(posix_spawn_file_actions_t& actions) {
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
}

}  // namespace symbolicate
