#include "symbolicator/transforms/idle.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "model/weigher.h"

namespace symbolicate {
namespace {

/// Without the marks of a C library's inner names, of a system call's, and of a C++ signature.
std::string_view plain_function_name(std::string_view name) {
  name = name.substr(0, name.find_first_of("(@", 1));
  name.remove_prefix(name.rfind('!') + 1);
  for (const std::string_view prefix : {"__GI_", "__libc_", "Nt", "Zw"}) {
    consume_prefix(name, prefix);
  }
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return name;
}

/// Whether a frame under a wait function is still part of the wait.
bool only_enters_kernel(const Profile& profile, const FrameRow& frame) {
  if (!frame.function) {
    return true;
  }
  const std::string_view name = plain_function_name(profile.functions.name_of(frame.function));
  return contains(name, "syscall") || name == "kernel_vsyscall" || name == "KiFastSystemCallRet" ||
         name.starts_with("0x") || name == "???" || name == "[unknown]";
}

}  // namespace

bool is_wait_function(std::string_view name) {
  // Calls such as `read` and `write` are not here: they are as often work.
  static const std::unordered_set<std::string_view> names{
      // Linux and Android: the C library.
      "poll", "ppoll", "select", "pselect", "pselect6", "epoll_wait", "epoll_pwait", "epoll_pwait2",
      "nanosleep", "clock_nanosleep", "clock_nanosleep_time64", "sleep", "usleep", "pause",
      "sigsuspend", "sigwait", "sigtimedwait", "rt_sigtimedwait", "wait4", "waitpid", "waitid",
      "accept", "accept4", "futex_wait", "futex_wait_ex", "futex_wait_cancelable",
      "futex_abstimed_wait", "futex_abstimed_wait_cancelable", "futex_abstimed_wait_cancelable64",
      "futex_abstimed_wait_common", "futex_abstimed_wait_common64", "lll_lock_wait",
      "lll_lock_wait_private", "pthread_cond_wait", "pthread_cond_timedwait",
      "pthread_cond_timedwait64", "pthread_cond_clockwait", "pthread_join", "sem_wait",
      "sem_timedwait", "do_futex_wait",
      // Linux: the kernel.
      "finish_task_switch", "do_idle", "cpu_idle", "cpu_idle_poll", "poll_idle", "default_idle",
      "intel_idle", "intel_idle_irq", "mwait_idle", "mwait_idle_with_hints", "native_safe_halt",
      "pv_native_safe_halt", "acpi_idle_do_entry", "acpi_safe_halt", "cpuidle_enter_state",
      "arch_cpu_idle", "cpu_do_idle", "xen_hypercall_sched_op",
      // macOS and iOS.
      "mach_msg_trap", "mach_msg2_trap", "mach_msg_overwrite_trap", "mach_wait_until",
      "semaphore_wait_trap", "semaphore_timedwait_trap", "semaphore_wait_signal_trap",
      "psynch_cvwait", "psynch_mutexwait", "psynch_rw_rdlock", "psynch_rw_wrlock", "semwait_signal",
      "ulock_wait", "ulock_wait2", "workq_kernreturn", "kevent", "kevent64", "kevent_id",
      "kevent_qos", "select$DARWIN_EXTSN", "sigsuspend_nocancel",
      // Windows.
      "WaitForSingleObject", "WaitForSingleObjectEx", "WaitForMultipleObjects",
      "WaitForMultipleObjectsEx", "WaitForAlertByThreadId", "WaitForKeyedEvent",
      "WaitForWorkViaWorkerFactory", "SignalAndWaitForSingleObject", "DelayExecution",
      "RemoveIoCompletion", "RemoveIoCompletionEx", "UserMsgWaitForMultipleObjectsEx",
      "UserGetMessage", "UserWaitMessage", "SleepConditionVariableSRW", "KiIdleLoop", "PoIdle",
      "HalProcessorIdle", "PpmIdleExecuteTransition",
      // Runtimes.
      "(idle)", "runtime.futexsleep", "runtime.epollwait", "runtime.usleep", "runtime.gopark",
      "runtime.kevent", "runtime.pthread_cond_wait", "std::sys::pal::unix::futex::futex_wait",
      "std::sys::unix::futex::futex_wait"};
  return name == "__schedule" || names.contains(plain_function_name(name));
}

IdleTest::IdleTest(const Profile& profile) {
  // Taking a sample costs a waiting thread a little CPU.
  constexpr double idle_share = 0.02;
  if (const auto milliseconds = milliseconds_per(profile.meta.cpu_delta_unit)) {
    most_idle_cpu_ = idle_share * profile.meta.interval / *milliseconds;
  }
  IndexedVector<FunctionIndex, bool> waits(profile.functions.size());
  for (const FunctionIndex function : waits.indices()) {
    // A script may well have a `select` or a `sleep` of its own.
    waits[function] = profile.functions[function].kind != FunctionKind::javascript
                          ? is_wait_function(profile.functions.name_of(function))
                          : profile.functions.name_of(function) == "(idle)";
  }
  for (const StackTable& table : profile.stack_tables) {
    std::vector<bool>& is_idle = idle_stacks_.emplace_back();
    std::vector<bool> is_in_idle_category, is_in_wait;
    for (const auto& [prefix, index] : table.stacks) {
      const FrameRow& frame = table.frames[index];
      is_in_idle_category.push_back(frame.category
                                        ? profile.meta.categories[frame.category].name == "Idle"
                                        : prefix && is_in_idle_category[prefix.row()]);
      is_in_wait.push_back(
          (frame.function && waits[frame.function]) ||
          (prefix && is_in_wait[prefix.row()] && only_enters_kernel(profile, frame)));
      is_idle.push_back(is_in_idle_category.back() || is_in_wait.back());
    }
  }
}

bool IdleTest::is_idle_sample(const Thread& thread, std::size_t row) const {
  const Samples& samples = thread.samples;
  // A thread's first sample has no earlier one to measure from.
  const bool used_no_cpu =
      row > 0 && !samples.cpu_delta.empty() && samples.cpu_delta[row] <= most_idle_cpu_;
  return used_no_cpu || is_idle(thread, samples.stack[row]);
}

}  // namespace symbolicate
