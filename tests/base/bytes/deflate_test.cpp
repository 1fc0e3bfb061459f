#include "base/bytes/deflate.h"

#include <doctest/doctest.h>

#include <random>
#include <set>

#include "base/bytes/inflate.h"

namespace symbolicate {
namespace {

std::string gzipped(std::string_view text) {
  std::string packed;
  StringSink out(packed);
  ThreadBudget nobody;
  DeflateSink sink(out, DeflateSink::Framing::gzip, nobody);
  sink.write(text);
  sink.finish();
  out.finish();
  return packed;
}

TEST_CASE("what is deflated inflates again, at any size and however little it shrinks") {
  std::mt19937 dice(1);
  std::string noise(Sink::chunk_size + 40, '\0');
  std::ranges::generate(noise, [&] { return static_cast<char>(dice()); });
  for (const std::string& text : {noise, std::string(noise.size(), 'a')}) {
    for (const std::size_t base : {std::size_t{0}, Sink::chunk_size}) {
      for (std::size_t size = base; size <= base + 40; ++size) {
        const std::string packed = gzipped(std::string_view(text).substr(0, size));
        CHECK((read_all(*inflate_gzip(stream_of(packed))).view() == text.substr(0, size)));
      }
    }
  }
}

TEST_CASE("deflated bytes do not depend on where the compressor lies in memory" *
          doctest::test_suite("slow")) {
  // Each of the first three bytes begins a stretch that comes again.
  const std::string text = "abcdefghijklmnopqrstuvwxyz 1 cdefgh 2 bcde 3 abcd 4 ABCDEFGHIJKLMNOPQR";
  std::set<std::string> results;
  std::vector<Buffer> obstacles(20'000);
  for (Buffer& obstacle : obstacles) {
    obstacle.room(std::size_t{64} << 10);
    results.insert(gzipped(text));
  }
  CHECK(results.size() == 1);
}

}  // namespace
}  // namespace symbolicate
