#include <doctest/doctest.h>

#include <random>

#include "base/bytes/file_ref.h"
#include "symbolicate/symbolicator.h"
#include "tests/support/exercise.h"
#include "tests/support/fixtures.h"

namespace symbolicate::test {
namespace {

/// Valid inputs of each target, in "seeds", and those that once broke it, in "regressions".
std::vector<std::string> inputs_of(std::string_view kind, std::string_view target) {
  std::vector<std::string> inputs;
  for (const FileRef& file : list_directory(testdata("fuzz"), true)) {
    if (file.name.starts_with(std::string(kind) + "/" + std::string(target) + "/")) {
      inputs.emplace_back(read_all(*file.open()).view());
    }
  }
  return inputs;
}

struct Result {
  Report report;
  std::string output;
};

Result run_on(std::string_view bytes, const Options& options) {
  Result result;
  const auto keep = [&](std::string_view, std::string_view output) { result.output = output; };
  result.report = Symbolicator(options).run({.inputs = {{"input", bytes}}, .on_output = keep});
  return result;
}

TEST_CASE("inputs that once broke a parser no longer do") {
  for (const Exercise& exercise : exercises()) {
    for (const std::string& input : inputs_of("regressions", exercise.name)) {
      CAPTURE(input);
      CHECK_NOTHROW(exercise.run(input));
    }
  }
}

TEST_CASE("any prefix of a valid input is salvaged or refused") {
  std::mt19937 chance(1);
  for (const Exercise& exercise : exercises()) {
    const auto inputs = inputs_of("seeds", exercise.name);
    REQUIRE_FALSE(inputs.empty());
    for (const std::string& input : inputs) {
      const std::size_t most_step = input.size() / 100 + 1;
      for (std::size_t size = 0; size <= input.size(); size += 1 + chance() % most_step) {
        const std::string prefix = input.substr(0, size);
        CAPTURE(prefix);
        REQUIRE_NOTHROW(exercise.run(prefix));
      }
    }
  }
}

TEST_CASE("symbolicating keeps sample totals, and writing and reading back changes nothing") {
  const Options bare{.system = false};
  const Options with_symbols{
      .symbols = {testdata("fuzz/seeds/sym")}, .system = false, .ignore_id = true};
  for (const std::string& input : inputs_of("seeds", "profile")) {
    CAPTURE(input);
    const double samples = sample_count(profile_of(input));
    for (const Options& options : {bare, with_symbols}) {
      const Result first = run_on(input, options);
      REQUIRE(exit_code(first.report) == 0);
      CHECK(sample_count(profile_of(first.output)) == samples);
      CHECK(run_on(first.output, options).output == first.output);
    }
  }
}

}  // namespace
}  // namespace symbolicate::test
