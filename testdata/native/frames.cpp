// A program with every kind of frame: signals, exceptions, the PLT, the vDSO, a realigned stack,
// and a stack that is deeper than perf copies.
#include <alloca.h>
#include <sys/time.h>

#include <chrono>
#include <csignal>
#include <map>
#include <string>
#include <thread>

volatile long sink;

[[gnu::noinline]] void spin(int rounds) {
  for (int i = 0; i < rounds; ++i) sink = sink + i;
}

void on_alarm(int) {
  spin(300000);
  sink = 1;
}

[[gnu::noinline]] void realigned(int size) {
  alignas(64) volatile char fixed[128] = {};
  auto* variable = static_cast<volatile char*>(alloca(size));
  variable[0] = fixed[0];
  spin(2000);
  sink = static_cast<unsigned char>(variable[0]);
}

[[gnu::noinline]] int deep(int levels) {
  volatile char room[200];
  room[0] = 1;
  return (levels == 0 ? (spin(4000), 0) : deep(levels - 1)) + room[0];
}

void work() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(900);
  for (int round = 0; std::chrono::steady_clock::now() < end; ++round) {
    std::map<int, std::string> words;
    for (int i = 0; i < 50; ++i) words[i * 7919 % 101] = std::to_string(i) + "................";
    for (int i = 0; i < 200; ++i) std::chrono::steady_clock::now();
    realigned(100 + round % 8);
    deep(round % 4 == 0 ? 60 : 10);
    try {
      throw round;
    } catch (int caught) {
      sink = caught;
    }
  }
}

int main() {
  std::signal(SIGALRM, on_alarm);
  const itimerval every{{0, 5000}, {0, 5000}};
  setitimer(ITIMER_REAL, &every, nullptr);
  std::thread other(work);
  work();
  other.join();
}
