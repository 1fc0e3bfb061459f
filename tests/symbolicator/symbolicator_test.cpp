#include "symbolicate/symbolicator.h"

#include <doctest/doctest.h>

#include <atomic>
#include <map>
#include <thread>
#include <tuple>

#include "base/bytes/deflate.h"
#include "base/bytes/inflate.h"
#include "base/bytes/read_ahead.h"
#include "tests/support/fixtures.h"

namespace symbolicate::test {
namespace {

using Outputs = std::map<std::string, std::string, std::less<>>;

Options demo_options() { return {.symbols = {testdata("demo/symbols.zip")}, .jobs = 3}; }

Outputs run_demo(const Symbolicator& symbolicator, std::string_view zip) {
  Outputs outputs;
  std::ignore =
      symbolicator.run({.inputs = {{"demo", zip}},
                        .on_output = [&](std::string_view name,
                                         std::string_view bytes) { outputs.emplace(name, bytes); },
                        .format = Format::folded});
  return outputs;
}

/// Calls `work` with 0 to 3, on four threads at once.
template <typename Work>
void on_four_threads(Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (std::size_t index = 0; index < 4; ++index) {
    threads.emplace_back(work, index);
  }
}

TEST_CASE("a harness can cancel a run") {
  Options options = demo_options();
  std::atomic<bool> has_begun = false;
  options.progress = [&](const Progress& progress) { has_begun = progress.done > 0; };
  options.cancelled = [&] { return has_begun.load(); };
  CHECK_THROWS_AS(run_demo(Symbolicator(options), read_file(testdata("demo/profiles.zip"))),
                  Cancelled);
}

TEST_SUITE("threads") {
  TEST_CASE("one Symbolicator runs jobs in memory for several threads at once") {
    const Symbolicator symbolicator(demo_options());
    const std::string zip = read_file(testdata("demo/profiles.zip"));
    std::vector<Outputs> results(4);
    on_four_threads([&](std::size_t index) { results[index] = run_demo(symbolicator, zip); });
    CHECK(results[0].size() == 6);
    CHECK(results[0]["game.example/cycle_0.folded"].find(
              ";js::gc::Collect();js::gc::Mark(Cell*) ") != std::string::npos);
    CHECK(std::ranges::count(results, results[0]) == 4);
  }

  TEST_CASE("one Module answers several threads at once") {
    const Module module =
        Symbolicator(demo_options()).open({"libbrowser.so", "D3305EED0123456789ABCDEF012345670"});
    const std::vector<std::uint64_t> addresses{0x1010, 0x10};
    std::vector<std::vector<std::vector<Frame>>> results(4);
    on_four_threads([&](std::size_t index) { results[index] = module.lookup(addresses); });
    const std::vector<std::vector<Frame>> expected{{{"main", "browser.cpp", 100}}, {}};
    CHECK(std::ranges::count(results, expected) == 4);
  }

  TEST_CASE("a native file answers several threads at once") {
    const Symbolicator symbolicator({.jobs = 2});
    const Module module = symbolicator.open_file(testdata("android/x86.so"));
    std::vector<std::uint64_t> addresses;
    for (std::uint64_t address = 0; address < 0x8000; address += 4) {
      addresses.push_back(address);
    }
    std::vector<std::vector<std::vector<Frame>>> results(4);
    on_four_threads([&](std::size_t index) { results[index] = module.lookup(addresses); });
    const auto alone = symbolicator.open_file(testdata("android/x86.so")).lookup(addresses);
    CHECK(std::ranges::any_of(alone, [](const auto& frames) { return !frames.empty(); }));
    CHECK(std::ranges::count(results, alone) == 4);
  }

  TEST_CASE("what is packed and unpacked with help is what went in") {
    std::string text;
    for (std::uint64_t number = 1; text.size() < 6'000'000; number = number * 3 % 1000003) {
      text += std::to_string(number);
    }
    ThreadBudget budget(3);
    std::string packed;
    StringSink stored(packed);
    DeflateSink packer(stored, DeflateSink::Framing::gzip, budget);
    packer.write(text);
    packer.finish();
    stored.finish();
    const auto unpacker = inflate_gzip(stream_of(packed));
    CHECK((read_all(*read_ahead(*unpacker, budget)).view() == text));
  }
}

}  // namespace
}  // namespace symbolicate::test
