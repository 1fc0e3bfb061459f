#include "base/thread_budget.h"

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/os/environment.h"

namespace symbolicate {
namespace {

/// Adds a thread to the loop whose step this thread is in.
thread_local const std::function<void()>* recruit_for_current_loop = nullptr;

}  // namespace

struct ThreadBudget::Task::State {
  std::exception_ptr failure;
  std::jthread thread;
};

void ThreadBudget::Task::wait() {
  const auto state = std::move(state_);
  if (state) {
    state->thread.join();
    if (state->failure) {
      std::rethrow_exception(state->failure);
    }
  }
}

ThreadBudget::ThreadBudget(unsigned count)
    : count_(count == 0 ? processor_count() : count), spare_(static_cast<int>(count_) - 1) {}

bool ThreadBudget::try_start(Task& task, const std::function<void()>& work) {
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

ThreadBudget::Task ThreadBudget::start(std::function<void()> work) {
  Task task;
  if (!try_start(task, work)) {
    std::exchange(work, {})();
  }
  return task;
}

void ThreadBudget::while_idle(const std::function<void()>& wait) {
  ++spare_;
  try {
    wait();
  } catch (...) {
    --spare_;
    throw;
  }
  --spare_;
}

void ThreadBudget::while_waiting(const std::function<void()>& wait) {
  while_idle([&] {
    if (recruit_for_current_loop != nullptr) {
      (*recruit_for_current_loop)();
    }
    wait();
  });
}

void ThreadBudget::for_each(std::size_t size, const std::function<void(std::size_t)>& step) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_at = size;
  std::exception_ptr failure;
  std::function<void()> help;
  std::vector<Task> helpers;

  const auto add_helper = [&](std::size_t most) {
    const std::scoped_lock lock(mutex);
    Task task;
    const bool started = next < size && helpers.size() < most && try_start(task, help);
    if (started) {
      helpers.push_back(std::move(task));
    }
    return started;
  };
  const std::function<void()> recruit = [&] { add_helper(size); };
  const auto run_next = [&] {
    const std::size_t i = next++;
    if (i >= size) {
      return false;
    }
    const auto* const outer = std::exchange(recruit_for_current_loop, &recruit);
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
    recruit_for_current_loop = outer;
    return true;
  };
  help = [&] {
    while (run_next()) {
    }
  };

  do {  // A thread may have come free since the last step.
    while (next + 1 < size && add_helper(std::min<std::size_t>(count_, size) - 1)) {
    }
  } while (run_next());

  // No step is left, so once we have the lock no helper can be added.
  std::unique_lock lock(mutex);
  auto running = std::exchange(helpers, {});
  lock.unlock();
  if (!running.empty()) {
    while_idle([&] { running.clear(); });
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace symbolicate
