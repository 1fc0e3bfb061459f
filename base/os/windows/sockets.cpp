#include "base/os/sockets.h"

#include "base/os/windows/system.h"

namespace symbolicate {

// Windows gives up a port at once. Its SO_REUSEADDR would let two servers share one.
void allow_quick_restart(SocketId socket) {
  const BOOL on = TRUE;
  setsockopt(static_cast<SOCKET>(socket), SOL_SOCKET, SO_EXCLUSIVEADDRUSE,
             reinterpret_cast<const char*>(&on), sizeof on);
}

// Windows keeps the first backlog, which the build therefore sets: CPPHTTPLIB_LISTEN_BACKLOG.
void lengthen_backlog(SocketId /*socket*/) {}

void close_socket(SocketId socket) { closesocket(static_cast<SOCKET>(socket)); }

std::error_code error_of_binding(const std::function<bool()>& bind) {
  if (bind()) {
    return {};
  }
  const int cause = WSAGetLastError();
  return {cause != 0 ? cause : WSAEADDRNOTAVAIL, std::system_category()};
}

// A write to a closed connection only fails.
void keeping_signal_handlers(const std::function<void()>& step) { step(); }
void survive_closed_connections() {}

}  // namespace symbolicate
