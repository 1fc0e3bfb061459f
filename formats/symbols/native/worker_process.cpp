#include "formats/symbols/native/worker_process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>

#include "base/bytes/file.h"
#include "base/errors.h"
#include "base/os/environment.h"
#include "formats/symbols/native/encoding.h"
#include "formats/symbols/native/protocol.h"
#include "formats/symbols/native/sysroot.h"

namespace symbolicate {
namespace {

using protocol::PacketKind;

/// Starts `program` with `socket` as its standard input, and nothing else of ours: no other file,
/// no blocked signal, and no share in the signals of our terminal. Returns an `errno`, or 0.
int spawn(std::string program, int socket, pid_t& pid) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  std::string version(protocol::version_argument);
  const std::array<char*, 3> arguments{program.data(), version.data(), nullptr};
  const int error =
      posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) {
    return std::string("the reader crashed on it (") + strsignal(WTERMSIG(status)) + ")";
  }
  return WEXITSTATUS(status) == protocol::wrong_version_exit_code
             ? "symbolicate-worker is of another release than this library"
             : "the reader crashed on it (exit code " + std::to_string(WEXITSTATUS(status)) + ")";
}

}  // namespace

std::string find_worker_program(const Options& options) {
  if (!options.worker.empty()) {
    if (!is_regular_file(options.worker)) {
      throw UsageError(options.worker + ": no such worker program");
    }
    return options.worker;
  }
  // We are in the build tree, in <prefix>/bin or <prefix>/lib, or in <prefix>/lib/<triplet>.
  constexpr std::string_view relative_path = "libexec/symbolicate/symbolicate-worker";
  constexpr int levels = 3;
  const std::string own = own_file();
  std::string folder = own;
  for (int level = 0; level < levels; ++level) {
    folder = parent_path(folder);
    if (auto candidate = join_path(folder, relative_path); has_trusted_owner(candidate, own)) {
      return candidate;
    }
  }
  throw Error("cannot read native files: " + std::string(relative_path) + " is not installed in " +
              parent_path(own) + " or the two folders above it");
}

std::vector<Warning> WorkerProcess::ask(std::string_view request, const File& file,
                                        const PartHandler& on_part) {
  const std::lock_guard turn(turn_);
  // A used worker may have been killed from outside or damaged by an earlier file, so only a
  // fresh one's death is blamed on this file.
  bool may_retry = pid_ != 0;
  protocol::Packet packet;
  for (;;) {
    if (pid_ == 0) {
      start();
    }
    {
      const std::lock_guard sending(sending_);
      protocol::send_packet(socket_, PacketKind::request, request, file.descriptor());
    }
    bool alive = true;
    try {
      while ((alive = protocol::receive_packet(socket_, packet, [this] { await_packet(); })) &&
             packet.kind != PacketKind::done && packet.kind != PacketKind::failed) {
        if (packet.kind == PacketKind::part) {
          may_retry = false;
          on_part(packet.bytes);
        }
      }
    } catch (...) {
      stop();
      throw;
    }
    if (alive) {
      break;
    }
    const int status = stop();
    if (!std::exchange(may_retry, false)) {
      throw Error(describe_end(status));
    }
  }
  if (packet.kind == PacketKind::failed) {
    throw Error(packet.bytes);
  }
  return protocol::decode<std::vector<Warning>>(packet.bytes);
}

void WorkerProcess::close_table(std::uint64_t table) {
  const std::lock_guard sending(sending_);
  if (pid_ != 0) {
    protocol::send_packet(socket_, PacketKind::close, protocol::encode(table));
  }
}

void WorkerProcess::start() {
  const std::string program = find_worker_program(options_);
  const std::lock_guard sending(sending_);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("cannot start " + program);
  }
  pid_t pid = 0;
  const int error = spawn(program, ends[1], pid);
  ::close(ends[1]);
  if (error != 0) {
    ::close(ends[0]);
    errno = error;
    throw_system_error("cannot start " + program);
  }
  socket_ = ends[0];
  pid_ = pid;
}

int WorkerProcess::stop() {
  int status = 0;
  if (pid_ != 0) {
    // Before the lock, whose holder may be blocked in writing to a worker that has hung.
    ::kill(pid_, SIGKILL);
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    const std::lock_guard sending(sending_);
    ::close(socket_);
    pid_ = 0;
  }
  return status;
}

void WorkerProcess::await_packet() const {
  constexpr int cancel_interval_ms = 100;
  const std::chrono::seconds limit(options_.worker_timeout_seconds);
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (pollfd readable{socket_, POLLIN, 0};;) {
    if (options_.cancelled && options_.cancelled()) {
      throw Cancelled();
    }
    if (::poll(&readable, 1, cancel_interval_ms) > 0) {
      return;
    }
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error("the reader hung on it for " + std::to_string(limit.count()) + " s");
    }
  }
}

}  // namespace symbolicate
