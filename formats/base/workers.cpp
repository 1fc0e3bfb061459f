#include "formats/base/workers.h"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace symbolicate {
namespace {

/// Those that this process may use, which in a container are often fewer than the machine's.
unsigned processor_count() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<unsigned>(CPU_COUNT(&allowed));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

struct Workers::Task::State {
  std::exception_ptr failure;
  std::jthread thread;
};

void Workers::Task::wait() {
  const auto state = std::move(state_);
  if (state) {
    state->thread.join();
    if (state->failure) {
      std::rethrow_exception(state->failure);
    }
  }
}

Workers::Workers(unsigned count)
    : count_(count == 0 ? processor_count() : count), spare_(static_cast<int>(count_) - 1) {}

bool Workers::try_start(Task& task, const std::function<void()>& work) {
  int spare = spare_.load();
  if (spare <= 0 || !spare_.compare_exchange_strong(spare, spare - 1)) {
    return false;
  }
  try {
    auto state = std::make_shared<Task::State>();
    state->thread = std::jthread([this, work, &failure = state->failure] {
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      ++spare_;
    });
    task.state_ = std::move(state);
    return true;
  } catch (const std::exception&) {  // Short of memory or threads: the caller does the work.
    ++spare_;
    return false;
  }
}

Workers::Task Workers::start(std::function<void()> work) {
  Task task;
  if (!try_start(task, work)) {
    std::exchange(work, {})();
  }
  return task;
}

void Workers::while_idle(const std::function<void()>& wait) {
  ++spare_;
  try {
    wait();
  } catch (...) {
    --spare_;
    throw;
  }
  --spare_;
}

void Workers::for_each(std::size_t size, const std::function<void(std::size_t)>& step) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_at = size;
  std::exception_ptr failure;

  const auto run_next = [&] {
    const std::size_t i = next++;
    if (i >= size) {
      return false;
    }
    try {
      step(i);
    } catch (...) {
      next = size;
      const std::scoped_lock lock(mutex);
      if (i < failed_at) {
        failed_at = i;
        failure = std::current_exception();
      }
    }
    return true;
  };
  const std::function<void()> help = [&] {
    while (run_next()) {
    }
  };

  std::vector<Task> helpers;
  do {  // A thread may have come free since the last step.
    for (Task task; helpers.size() + 1 < std::min<std::size_t>(count_, size) && next + 1 < size &&
                    try_start(task, help);) {
      helpers.push_back(std::exchange(task, {}));
    }
  } while (run_next());
  if (!helpers.empty()) {
    while_idle([&] { helpers.clear(); });
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace symbolicate
