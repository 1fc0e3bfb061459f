// One libFuzzer program for all targets: SYMBOLICATE_FUZZ_TARGET names the one to run.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests/support/exercise.h"

namespace {

const symbolicate::test::Exercise& chosen_exercise() {
  const char* const name = std::getenv("SYMBOLICATE_FUZZ_TARGET");
  const auto all = symbolicate::test::exercises();
  const auto found =
      std::ranges::find(all, name != nullptr ? name : "", &symbolicate::test::Exercise::name);
  if (found == all.end()) {
    throw std::invalid_argument("SYMBOLICATE_FUZZ_TARGET names no target");
  }
  return *found;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& exercise = chosen_exercise();
  exercise.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
