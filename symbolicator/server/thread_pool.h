#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace symbolicate::server {

/// Starts a thread only when a job finds none idle, and makes do with fewer if the system allows
/// no more. cpp-httplib's pool starts them all at once, and aborts if one cannot be had.
class ThreadPool {
 public:
  explicit ThreadPool(std::size_t max_threads) : max_threads_(max_threads) {}
  /// Waits for all jobs.
  ~ThreadPool();

  /// `job` must not throw. Throws if there is no thread and none can be started.
  void add(std::function<void()> job);

 private:
  void work();

  std::size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  std::size_t idle_ = 0;
  bool is_closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace symbolicate::server
