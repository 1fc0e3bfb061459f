#pragma once

#include <spawn.h>
#include <sys/stat.h>

#include <cerrno>
#include <string_view>

#include "base/errors.h"
#include "base/os/channel.h"
#include "base/os/file.h"

// Shared by the implementations for POSIX and for Linux, and by nothing else.
namespace symbolicate {

struct File::Native {
  static File adopt(int descriptor) { return {descriptor}; }
  static int descriptor(const File& file) { return static_cast<int>(file.handle_); }
};

struct Channel::Native {
  static Channel adopt(int descriptor) {
    return Channel(std::make_shared<Native>(Native{File::Native::adopt(descriptor)}));
  }
  [[nodiscard]] int descriptor() const { return File::Native::descriptor(socket); }

  File socket;
};

inline std::error_code last_error() { return {errno, std::generic_category()}; }

/// The result of a system call, which is repeated if a signal interrupts it.
template <typename Call>
auto uninterrupted(Call call) {
  for (;;) {
    if (const auto result = call(); result >= 0 || errno != EINTR) {
      return result;
    }
  }
}

/// The same, but a failure is thrown as `throw_system_error` does.
template <typename Call>
auto checked(std::string_view action, ErrorKind otherwise, Call call) {
  const auto result = uninterrupted(call);
  if (result < 0) {
    throw_system_error(action, otherwise);
  }
  return result;
}

[[nodiscard]] FileStamp stamp_from(const struct stat& status);

/// Has a new process close all but its standard streams. POSIX has no way, so each system has its
/// own.
void close_other_descriptors(posix_spawn_file_actions_t& actions);

}  // namespace symbolicate
