#pragma once

#include <span>
#include <string_view>

namespace symbolicate::test {

/// Feeds any bytes to one parser, and uses what comes out. A refusal is fine; a broken promise
/// throws `std::logic_error`. The fuzzer, its regression inputs and the property tests share them.
struct Exercise {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

[[nodiscard]] std::span<const Exercise> exercises();

/// For every profile format: reads, names, writes, and reads back. Returns whether it was accepted.
bool exercise_profile(std::string_view bytes);

}  // namespace symbolicate::test
