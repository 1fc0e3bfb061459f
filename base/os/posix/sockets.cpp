#include "base/os/sockets.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <mutex>

namespace symbolicate {

// Not SO_REUSEPORT, under which two servers share a port and neither is told.
void allow_quick_restart(SocketId socket) {
  const int on = 1;
  setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

void lengthen_backlog(SocketId socket) { listen(static_cast<int>(socket), SOMAXCONN); }

void close_socket(SocketId socket) { close(static_cast<int>(socket)); }

std::error_code error_of_binding(const std::function<bool()>& bind) {
  errno = EADDRNOTAVAIL;  // An unknown host name sets none.
  return bind() ? std::error_code() : std::error_code(errno, std::generic_category());
}

void keeping_signal_handlers(const std::function<void()>& step) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  struct sigaction before{};
  sigaction(SIGPIPE, nullptr, &before);
  step();
  sigaction(SIGPIPE, &before, nullptr);
}

void survive_closed_connections() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace symbolicate
