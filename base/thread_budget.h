#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

namespace symbolicate {

/// A budget of threads that nested loops share: the profiles of a batch take what there is, and
/// the parts of one profile take what is left. The calling thread counts as one.
class ThreadBudget {
 public:
  /// 0 means one for each processor.
  explicit ThreadBudget(unsigned count = 1);

  [[nodiscard]] unsigned count() const { return count_; }

  /// Calls `step(i)` for each i below `size`, starting them in order. After a failure no more
  /// start, and the exception of the lowest i is rethrown.
  void for_each(std::size_t size, const std::function<void(std::size_t)>& step);

  /// Work that may still be running. Its destructor waits for it.
  class Task {
   public:
    /// Waits, and rethrows the work's exception.
    void wait();

   private:
    friend class ThreadBudget;
    struct State;
    std::shared_ptr<State> state_;
  };

  /// Runs `work` on a spare thread, as `task`; false if there is none.
  bool try_start(Task& task, const std::function<void()>& work);
  /// Runs `work` on a spare thread, or here and now if there is none.
  [[nodiscard]] Task start(std::function<void()> work);

  /// Lends this thread's place to others while `wait` blocks.
  void while_idle(const std::function<void()>& wait);
  /// The same, and has the innermost `for_each` go on meanwhile on a new thread: for a wait that
  /// the next steps need not share. The caller bounds how many threads wait like this.
  void while_waiting(const std::function<void()>& wait);

 private:
  unsigned count_;
  std::atomic<int> spare_;
};

}  // namespace symbolicate
