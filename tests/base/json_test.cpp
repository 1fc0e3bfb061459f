#include <doctest/doctest.h>

#include <cstdlib>
#include <random>
#include <tuple>

#include "base/json/document.h"
#include "base/json/emit.h"
#include "symbolicate/error.h"

namespace symbolicate::json {
namespace {

TEST_CASE("JSON numbers are read as strtod reads them") {
  std::mt19937_64 chance(1);
  for (int round = 0; round < 5000; ++round) {
    const std::string text = std::to_string(chance() >> chance() % 64) + "." +
                             std::to_string(chance() >> chance() % 64) +
                             (round % 9 == 0 ? "e-7" : "");
    CAPTURE(text);
    REQUIRE(Value(text).number() == std::strtod(text.c_str(), nullptr));
  }
  CHECK(Value("18446744073709551615").unsigned_integer() == 18446744073709551615U);
  CHECK_FALSE(Value("-1").unsigned_integer());
}

TEST_CASE("times are written to the nanosecond") {
  CHECK(time_text(0.40827600000000003) == "0.408276");
  CHECK(time_text(12) == "12");
  CHECK(time_text(1.00005) == "1.00005");
  CHECK(time_text(-2.5) == "-2.5");
  CHECK(time_text(0.9999999) == "1");
  CHECK(time_text(1700000000000.25) == "1700000000000.25");
}

TEST_CASE("escapes are decoded, and a lone surrogate is replaced") {
  CHECK(Value(R"("a\"\\\/\n\u00e9\ud83d\ude00")").text() == "a\"\\/\né\U0001F600");
  CHECK(Value(R"("\ud83d x\ude00")").text() == "\uFFFD x\uFFFD");
}

TEST_CASE("what is not JSON is refused") {
  for (const char* text : {"[1,]", "{\"a\"}", "[01]", "[1.]", "[tru]", "[\"\\x\"]", "[\"\n\"]",
                           "[\"\\u0x12\"]", "[1}", "[1]]", "[NaN]", "[] x"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(std::ignore = Document(Buffer(text)).root().validated(), Error);
  }
}

TEST_CASE("brackets and quotes inside strings do not count, wherever the blocks divide") {
  for (std::size_t padding = 0; padding < 70; ++padding) {
    const std::string text =
        R"({"a":[")" + std::string(5000 + padding, 'x') + R"(\\","\"]}\\\"["],"b":7})";
    const Document document{Buffer(text)};
    REQUIRE_FALSE(document.cut_at());
    REQUIRE(document.root()["b"].number() == 7);
  }
}

TEST_CASE("a cut text is closed after its last complete value") {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"a":[1,23)", R"({"a":[1]})"},       {R"({"a":[1,23,)", R"({"a":[1,23]})"},
      {R"({"a":"x","b)", R"({"a":"x"})"},      {R"({"a":"x","b":)", R"({"a":"x"})"},
      {R"({"a":[["x\)", R"({"a":[[]]})"},      {R"({"a":[true)", R"({"a":[true]})"},
      {R"(["{\"a\":1,\)", R"(["{\"a\":1,"])"},
  };
  for (const auto& [cut, closed] : cases) {
    const Document document{Buffer(cut)};
    CHECK(document.text() == closed);
    CHECK(document.root().is_cut());
  }
}

TEST_CASE("integers of every length are written as the standard library writes them") {
  for (std::uint64_t power = 1; power <= UINT64_MAX / 10; power *= 10) {
    for (const std::uint64_t value : {power - 1, power, power + 1, power * 7, UINT64_MAX - power}) {
      std::string text;
      StringSink sink(text);
      json::emit_integer(sink, value);
      sink.finish();
      CHECK(text == std::to_string(value));
    }
  }
  CHECK(json::time_text(-1002.00305) == "-1002.00305");
  CHECK(json::time_text(-3e12) == "-3000000000000");
}

}  // namespace
}  // namespace symbolicate::json
