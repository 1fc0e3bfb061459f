#pragma once

#include <string_view>
#include <vector>

#include "formats/profiles/perf_data/names.h"

namespace symbolicate::perf_data {

/// Makes an Android app's stacks read as its Java code does.
class JavaStacks {
 public:
  JavaStacks(Tracker& tracker, const Modules& modules, const Names& names)
      : tracker_(tracker), modules_(modules), names_(names) {}

  /// Takes out the runtime's frames that only lead from one method to another, as simpleperf's
  /// reports do. The innermost frame, which is the first, always stays: the time is its own.
  void tidy(std::vector<FrameIndex>& frames);

 private:
  enum class Role : std::uint8_t { native, runtime, trampoline, interpreted, compiled };
  struct JavaFrame {
    Role role = Role::native;
    std::string_view name{};

    [[nodiscard]] bool is_method() const {
      return role == Role::interpreted || role == Role::compiled;
    }
    [[nodiscard]] bool is_runtime() const {
      return role == Role::runtime || role == Role::trampoline;
    }
  };

  JavaFrame describe(const Site& site);
  void hide_runtime(const std::vector<FrameIndex>& frames);

  Tracker& tracker_;
  const Modules& modules_;
  const Names& names_;
  IndexedVector<FrameIndex, JavaFrame> known_;
  std::vector<bool> is_hidden_;
};

}  // namespace symbolicate::perf_data
