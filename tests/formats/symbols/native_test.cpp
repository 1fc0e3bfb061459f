#include <dlfcn.h>
#include <doctest/doctest.h>

#include "base/bytes/file.h"
#include "formats/symbols/native/worker_process.h"
#include "formats/symbols/symbol_file.h"
#include "model/names/demangle.h"
#include "symbolicate/error.h"

namespace symbolicate::test {

int native_landmark(int n) { return n + 1; }
int native_overload(int n) { return n + 2; }
int native_overload(char c) { return c + 3; }

namespace {

/// The symbols of this very program, whose loader knows where its functions are.
SearchResult open_own_program(const SymbolContext& context) {
  return open_symbol_file(file_on_disk("/proc/self/exe"), {}, context);
}

TEST_CASE("a native table finds functions by name, and tells where its file is loaded") {
  Options options;
  options.worker = find_worker_program({});
  ThreadBudget budget;
  Scratch scratch;
  const SymbolContext context = make_symbol_context(options, budget, scratch);
  const auto table = std::get<Found>(open_own_program(context)).table;

  const auto* const code = reinterpret_cast<const char*>(&native_landmark);
  Dl_info loaded{};
  REQUIRE(dladdr(code, &loaded) != 0);
  const auto address = static_cast<std::uint64_t>(code - static_cast<char*>(loaded.dli_fbase));
  for (const char* name :
       {"_ZN11symbolicate4test15native_landmarkEi", "symbolicate::test::native_landmark(int)",
        "symbolicate::test::native_landmark"}) {
    CHECK(table->address_of(name) == address);
  }
  CHECK(native_overload(0) != native_overload('a'));  // The linker keeps only what is called.
  CHECK(table->address_of("symbolicate::test::native_overload(char)").has_value());
  CHECK(!table->address_of("symbolicate::test::native_overload").has_value());

  std::string in_file(8, '\0');
  for (const Segment& segment : table->info().segments) {
    if (address - segment.address < segment.size) {
      const auto offset = segment.file_offset + address - segment.address;
      CHECK(File::open("/proc/self/exe").read_at(offset, in_file) == in_file.size());
    }
  }
  CHECK(in_file == std::string(code, in_file.size()));
}

TEST_CASE("a worker that is named but absent is wrong usage") {
  Options options;
  options.worker = "/absent/worker";
  ThreadBudget budget;
  Scratch scratch;
  const SymbolContext context = make_symbol_context(options, budget, scratch);
  CHECK_THROWS_AS(open_own_program(context), UsageError);
}

TEST_CASE("versions and Windows's decorations are removed from names") {
  const struct {
    std::string_view name, demangled;
  } cases[] = {
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"_Z1fi@GLIBCXX_3.4", "f(int)"},
      {"_Z1fi@plt", "f(int)@plt"},
      {"__Z1fi", "f(int)"},
      {"_Sleep@4", "Sleep"},
      {"@fast@8", "fast"},
      {"_vector@@16", "_vector"},
      {"-[A b@c]", "-[A b@c]"},
      {"", ""},
  };
  for (const auto& each : cases) {
    CHECK(demangle(each.name) == each.demangled);
  }
}

}  // namespace
}  // namespace symbolicate::test
