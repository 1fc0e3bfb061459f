#pragma once

#include <cstdint>
#include <functional>
#include <system_error>

// What cpp-httplib, which makes the server's sockets and uses them, leaves to the system.
namespace symbolicate {

/// Names a socket of cpp-httplib's.
enum class SocketId : std::intptr_t {};

/// Before it is bound: lets it have a port that was just given up, but none that is in use.
void allow_quick_restart(SocketId socket);
/// After it is bound: lets as many connections wait as the system allows.
void lengthen_backlog(SocketId socket);
void close_socket(SocketId socket);
/// Why `bind`, which returns whether it could, has failed; no error if it has not.
[[nodiscard]] std::error_code error_of_binding(const std::function<bool()>& bind);

/// Runs `step`, and undoes what it does to the way that the process takes a write to a closed
/// connection, which is the host program's to decide.
void keeping_signal_handlers(const std::function<void()>& step);
/// Makes such a write fail rather than end the program, in this thread and those that it starts.
void survive_closed_connections();

}  // namespace symbolicate
