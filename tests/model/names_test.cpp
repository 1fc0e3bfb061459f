#include <doctest/doctest.h>
#include <fmt/core.h>

#include "model/names/demangle.h"
#include "model/names/stable_name.h"

namespace symbolicate::test {
namespace {

struct Spellings {
  std::string_view stable;
  std::initializer_list<std::string_view> others;
};

void check_spellings(std::initializer_list<Spellings> functions) {
  for (const auto& [stable, others] : functions) {
    CHECK(stable_name(stable) == stable);
    for (const std::string_view name : others) {
      CAPTURE(name);
      CHECK(stable_name(name) == stable);
    }
  }
}

TEST_CASE("what compilers and linkers add is no part of a name") {
  check_spellings({
      {"tug",
       {"tug.cold", "tug.cold.2", "tug.part.0", "tug.isra.0.cold", "tug.constprop.0.isra.0",
        "tug.lto_priv.3", "tug.llvm.9D1C9369", "tug.__uniq.1234567.llvm.89", "tug.localalias",
        "tug.specialized.1", "tug@@KITE_1.0", "tug@KITE_0.9", "_tug@8"}},
      {"tug@plt", {"tug@KITE_1.0@plt"}},
      {"kite::tug(int)",
       {"_ZN4kite3tugEi", "_ZN4kite3tugEi.isra.0.cold", "_ZN4kite3tugB5cxx11Ei.123",
        "kite::tug(int) [clone .isra.0] [clone .cold]", "kite::tug(int) (.llvm.42)",
        "kite::tug[abi:ne190107](int)", "kite::tug(int)@@KITE_1", "kite::tug(int).cold.1"}},
      {"std::enable_if<std::is_void<int>::value, void>::type tug<int>(int)",
       {"_Z3tugIiENSt9enable_ifIXsrSt7is_voidIT_E5valueEvE4typeES2_"}},
      {"kite::when<kite::taut<int>::value, void>::type kite::pull<int>(int)",  // From GCC 12.
       {"_ZN4kite4pullIiEENS_4whenIXsrNS_4tautIT_EE5valueEvE4typeES3_"}},
      {"void kite::tie<kite::Line>(kite::Line, kite::when<kite::Line::End::value, int>::type*, "
       "kite::Line*, kite::Line*)",  // From Clang 19.
       {"_ZN4kite3tieINS_4LineEEEvT_PNS_4whenIXsrNS2_3EndE5valueEiE4typeEPS2_S7_"}},
      {"kite::tug<int>", {"kite::tug<int>.cold"}},
      {"fly() (.resume)", {"_Z3flyv.resume", "fly() [clone .resume] [clone .cold]"}},
      {"fly._omp_fn.1", {"fly._omp_fn.1.constprop.0"}},
      {"<kite::Line<T> as kite::Pull>::tug",
       {"_$LT$kite..Line$LT$T$GT$$u20$as$u20$kite..Pull$GT$::tug::h0123456789abcdef",
        "_$LT$kite..Line$LT$T$GT$$u20$as$u20$kite..Pull$GT$::tug",
        "<kite::Line<T> as kite::Pull>::tug::hffff456789abcdef (.llvm.7)",
        "<kite::Line<T> as kite::Pull>::tug::hffff456789abcdef.llvm.7",
        "<kite[1a2b3c4d5e6f7a8b]::Line<T> as kite[1a2b3c4d5e6f7a8b]::Pull>::tug"}},
      {"kite::fly::{{closure}}", {"kite::fly::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef"}},
      {"runtime.memmove", {"runtime.memmove.abi0"}},
      {"bpf_prog_count", {"bpf_prog_6deef7357e7b4530_count"}},
  });
}

TEST_CASE("a tier and a position are no part of a name") {
  check_spellings({
      {"fib app.js",
       {"JS:*fib app.js:2:13", "JS:~fib app.js:4:13", "JS:^fib app.js:4:1", "JS:+'fib app.js:9:1",
        "LazyCompile:*fib app.js:2", "InterpretedFunction:fib app.js:2"}},
      {"(anonymous) app.js:7:3", {"JS:* app.js:7:3", "JS:~ app.js:7:3"}},
      {"sum-3", {"JS:sum-3-liftoff", "JS:sum-3-turbofan"}},
      {"fib (http://a.test/app.js)",
       {"Ion: fib (http://a.test:8000/app.js:4:13)", "Baseline: fib (http://a.test/app.js:2:1)",
        "fib (http://a.test:9/app.js?v=3:4:13)"}},
      {"fib/< (app.js:4:13)", {"Ion: fib/< (app.js:4:13)", "Interpreter: fib/< (app.js:4:13)"}},
      {"kite/Line.tug", {"kite/Line.tug_[j]", "kite/Line.tug_[0]", "kite/Line.tug:12_[1]"}},
      {"kite.Line.tug(Line.java)", {"kite.Line.tug(Line.java:12)"}},
      {"Line$$Lambda$3.run", {"Line$$Lambda$3/0x0000000800c0b000.run", "Line$$Lambda$3/1831.run"}},
      {"void [Kite] Line::Tug(int32)",
       {"void [Kite] Line::Tug(int32)[QuickJitted]", "void [Kite] Line::Tug(int32)[PreJIT]",
        "void [Kite] Line::Tug(int32)[OptimizedTier1OSR]"}},
  });
}

TEST_CASE("a port and a cache-buster are no part of a URL") {
  check_spellings({
      {"Reflow http://127.0.0.1/a.html?n=2#top",
       {"Reflow http://127.0.0.1:41234/a.html?n=2#top",
        "Reflow http://127.0.0.1:8/a.html?_=17&n=2&t=1700000000000#top"}},
      {"http://[::1]/main.js",
       {"http://[::1]:80/main.js?1700000000", "http://[::1]/main.3f2a9c1b.js?ver=6.1"}},
  });
}

TEST_CASE("names that only look decorated stay as they are") {
  for (const std::string_view name : {"main.init.0",
                                      "main.main.func1.2",
                                      "main.(*Line).cold",
                                      "main.Line.cold",
                                      "main.part",
                                      "example.org/kite.cold",
                                      "kite.Line.part.func1",
                                      "python3.11",
                                      "fly.resume",
                                      "fly.avx2",
                                      "Line@1F3A",
                                      "example.org/kite@v1.2.0/line.Tug",
                                      "-[A b@c]",
                                      "Baseline: compile",
                                      "kite::hash",
                                      "kite::h0123",
                                      "fly()::$_1::operator()",
                                      "fly()::{lambda(int)#2}::operator()",
                                      "run<(lambda at a.cpp:3:9)>(lambda at a.cpp:3:9)",
                                      "Array<int[16]>::at",
                                      "Builtin:Call",
                                      "<lambda> (kite.py:3)",
                                      "connect (10.0.0.1:80)",
                                      "libc.so.6+0x1f",
                                      "wait...",
                                      "0x1f",
                                      "",
                                      "Reflow http://a.test/watch?v=2",
                                      "http://a.test/chunk-3f2a9c1b.js",
                                      "JS: run",
                                      ".",
                                      "_",
                                      "http://a.test/load.js?id=3f2a9c1b",
                                      "http://a.test/20240101.js",
                                      "@plt",
                                      "://"}) {
    CHECK(stable_name(name) == name);
  }
  CHECK(stable_name("main.cold", "kite.c") == "main");
  CHECK(stable_name("main.cold", "kite.go") == "main.cold");
}

/// Each level is a pair of the level before it, which it names once and repeats once.
std::string doubling_itanium(int levels) {
  constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name = "_Z1f1AIiiE";
  for (const char level : digits.substr(0, static_cast<std::size_t>(levels))) {
    name += fmt::format("S_IS{0}_S{0}_E", level);
  }
  return name;
}

std::string doubling_rust(int levels) {
  constexpr std::string_view digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOP";
  const auto count = static_cast<std::size_t>(levels);
  std::string name = "_RIC1f" + std::string(count, 'T') + "h";
  for (std::size_t level = count; level > 0; --level) {
    name += fmt::format("B{}_E", digits[3 + level]);
  }
  return name + "E";
}

std::string doubling_msvc(int levels) {
  std::string type = "H";
  for (int level = 0; level < levels; ++level) {
    type = fmt::format("V?$A@{}{}@@", type, level == 0 ? "H" : "V1@");
  }
  return "?f@@YAX" + type + "@Z";
}

/// Each parameter is a function that takes the one before it ten times.
std::string multiplying_msvc(char levels) {
  std::string name = "?f@@YAXPEAH";
  for (char level = 0; level < levels; ++level) {
    name += "P6AX" + std::string(10, static_cast<char>('0' + level)) + "@Z";
  }
  return name + "@Z";
}

TEST_CASE("a name that would demangle to gigabytes stays mangled") {
  CHECK(demangle(doubling_itanium(1)) == "f(A<int, int>, A<A<int, int>, A<int, int>>)");
  CHECK(demangle(doubling_rust(2)) == "f::<((u8, u8), (u8, u8))>");
  CHECK(demangle(doubling_msvc(2)) == "f(class A<class A<int, int>, class A<int, int>>)");
  CHECK(demangle(multiplying_msvc(1)).starts_with("f(int *, void ("));
  for (const std::string& name :
       {doubling_itanium(34), doubling_rust(34), doubling_msvc(34), multiplying_msvc(10)}) {
    CHECK(demangle(name) == name);
  }
}

}  // namespace
}  // namespace symbolicate::test
