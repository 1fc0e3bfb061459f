#include "base/os/console.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "base/errors.h"

namespace symbolicate {

std::vector<std::string> program_arguments(int argc, char** argv) {
  return {argv + 1, argv + argc};
}

std::vector<std::string> expand_wildcards(const std::string& path) { return {path}; }

void survive_failed_writes() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

// A thread takes the signals, since a handler may do next to nothing.
void clean_up_on_interrupt(const std::function<void()>& clean_up) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    if (sigaction(number, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
      sigaddset(&signals, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  try {
    std::thread([signals, clean_up] {
      int number = 0;
      sigwait(&signals, &number);
      clean_up();
      pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
      std::raise(number);
    }).detach();
  } catch (const std::system_error& error) {
    throw_system_error("cannot start a thread", error.code(), ErrorKind::machine);
  }
}

bool is_standard_error_a_terminal() { return isatty(STDERR_FILENO) != 0; }

void write_standard_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace symbolicate
