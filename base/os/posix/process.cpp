#include "base/os/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/os/posix/descriptors.h"

namespace symbolicate {
namespace {

/// Starts `program` with `input` as its standard input. Returns an `errno`, or 0.
int spawn(std::string program, std::string argument, const File& input, pid_t& pid) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, File::Native::descriptor(input), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  close_other_descriptors(files);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  const std::array<char*, 3> arguments{program.data(), argument.data(), nullptr};
  const int error =
      posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

ProcessEnd end_of(int status) {
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    return {std::nullopt, signal == SIGKILL || signal == SIGTERM || signal == SIGXCPU,
            strsignal(signal)};
  }
  return {WEXITSTATUS(status), false, "exit code " + std::to_string(WEXITSTATUS(status))};
}

}  // namespace

std::string_view program_suffix() { return ""; }

ChildProcess::ChildProcess(const std::string& program, const std::string& argument) {
  const std::string action = "cannot start " + program;
  std::array<int, 2> ends{};
  checked(action, ErrorKind::machine,
          [&] { return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()); });
  channel_ = Channel::Native::adopt(ends[0]);
  pid_t pid = 0;
  if (const int error = spawn(program, argument, File::Native::adopt(ends[1]), pid)) {
    throw_system_error(action, {error, std::generic_category()}, ErrorKind::machine);
  }
  handle_ = pid;
}

ProcessEnd ChildProcess::stop() {
  int status = 0;
  if (const auto pid = static_cast<pid_t>(std::exchange(handle_, 0))) {
    kill(pid, SIGKILL);
    uninterrupted([&] { return waitpid(pid, &status, 0); });
  }
  return end_of(status);
}

void crash_quietly() {
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
}

}  // namespace symbolicate
