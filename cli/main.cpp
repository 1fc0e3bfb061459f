#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include <csignal>
#include <new>
#include <thread>

#include "cli/command_line.h"
#include "cli/console.h"

namespace {

/// Dies of an interrupt as the shell expects, but without leaving scratch files. A thread takes the
/// signals, since a handler may not do that much.
void clean_up_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    if (sigaction(number, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
      sigaddset(&signals, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int number = 0;
    sigwait(&signals, &number);
    symbolicate::cli::fall_silent();
    symbolicate::remove_scratch_files();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(number);
  }).detach();
}

/// Has freed memory kept for the next profile, which would else fault it in again.
void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  using symbolicate::cli::print_message;
  // A closed pipe or a file size limit is then a failed write, with a message and a clean-up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  keep_freed_memory();
  try {
    clean_up_on_signals();
    return symbolicate::cli::run_command_line({argv + 1, argv + argc});
  } catch (const symbolicate::UsageError& error) {
    print_message(std::string("error: ") + error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    print_message("error: out of memory");
  } catch (const std::exception& error) {
    print_message(std::string("error: ") + error.what());
  }
  return 1;
}
