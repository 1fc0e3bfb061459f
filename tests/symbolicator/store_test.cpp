#include <doctest/doctest.h>

#include <array>
#include <fstream>

#include "base/bytes/file.h"
#include "base/bytes/scratch.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/finder.h"
#include "symbolicator/session.h"
#include "tests/support/fixtures.h"

namespace symbolicate::test {
namespace {

constexpr const char* stored_id = "0123456789ABCDEF0123456789ABCDEF0";

/// Writes in place, as `cp` does.
void write_sym(const std::string& path, std::string_view function,
               std::string_view id = stored_id) {
  std::ofstream(path) << "MODULE Linux x86_64 " << id << " libt.so\nFUNC 1000 10 0 " << function
                      << "\n";
}

std::string name_in(const Module& module) {
  return module.lookup(std::array<std::uint64_t, 1>{0x1004}).at(0).at(0).function;
}

/// What a call of its own finds. It does not keep the table alive.
std::weak_ptr<const SymbolTable> table_for(const Symbolicator& symbolicator, const ModuleId& id) {
  Session session(symbolicator);
  const auto table = session.search.locate({id, {}, {&id, 1}}).table;
  REQUIRE(table);
  return table;
}

struct SymbolFolder {
  SymbolFolder() { make_directories(path); }
  [[nodiscard]] Options options() const {
    return {.symbols = {path}, .system = false, .cache = false};
  }

  Scratch scratch;
  const std::string path = scratch.new_path();
  const std::string sym = join_path(path, "libt.so.sym");
  const ModuleId module{"libt.so", stored_id, "libt.so"};
};

TEST_CASE("a later call gets the very table of an earlier one") {
  const std::string zip = testdata("demo/symbols.zip");
  const Symbolicator of_zip({.symbols = {zip}, .system = false, .cache = false});
  const Job job{.inputs = {testdata("demo/profiles.zip")},
                .on_output = [](std::string_view, std::string_view) {}};
  const Report report = of_zip.run(job);
  const auto resolved =
      std::ranges::find(report.modules, ModuleStatus::resolved, &ModuleReport::status);
  REQUIRE(resolved != report.modules.end());
  const std::size_t open_after_run = Session(of_zip).store->usage().tables;
  CHECK(open_after_run > 0);
  const ModuleId member{resolved->name, resolved->debug_id, resolved->name};
  const auto first = table_for(of_zip, member);
  CHECK(of_zip.run(job).coverage == report.coverage);
  CHECK(!first.expired());
  CHECK(table_for(of_zip, member).lock() == first.lock());
  CHECK(Session(of_zip).store->usage().tables == open_after_run);
}

TEST_CASE("a file that is rebuilt or newly published is seen by the next call") {
  const SymbolFolder folder;
  const Symbolicator symbolicator(folder.options());
  CHECK_THROWS_AS((void)symbolicator.open(folder.module), Error);
  write_sym(folder.sym, "first");
  CHECK(name_in(symbolicator.open(folder.module)) == "first");
  write_sym(folder.sym, "again");
  CHECK(name_in(symbolicator.open(folder.module)) == "again");
  CHECK(Session(symbolicator).store->usage().tables == 1);
}

TEST_CASE("a file that is written over while in use fails its module") {
  const SymbolFolder folder;
  write_sym(folder.sym, "first");
  const Module module = Symbolicator(folder.options()).open(folder.module);
  write_sym(folder.sym, "other", "FEDCBA9876543210FEDCBA98765432100");
  CHECK_THROWS_WITH_AS(name_in(module), "the file has changed while in use", Error);
}

TEST_CASE("nothing stays open without a budget") {
  const SymbolFolder folder;
  write_sym(folder.sym, "first");
  Options options = folder.options();
  options.max_open_bytes = 0;
  const Symbolicator symbolicator(options);
  CHECK(table_for(symbolicator, folder.module).expired());
}

TEST_CASE("more modules than may hold descriptors outlive their files' names") {
  const SymbolFolder folder;
  const Symbolicator symbolicator(folder.options());
  std::vector<Module> modules;
  for (int number = 0; number < 300; ++number) {
    write_sym(folder.sym, "f" + std::to_string(number));
    modules.push_back(symbolicator.open_file(folder.sym));
    REQUIRE(!remove_path(folder.sym));
  }
  for (std::size_t number = 0; number < modules.size(); ++number) {
    CHECK(name_in(modules[number]) == "f" + std::to_string(number));
  }
}

TEST_CASE("a reader gets a module's binary, and no symbol file in its place") {
  const std::string program = real_path("/proc/self/exe");
  const ModuleReport own = Symbolicator().open_file(program).report();
  const SymbolFolder folder;
  write_sym(folder.sym, "first", own.debug_id);
  const ModuleId id{.debug_name = own.name, .debug_id = own.debug_id};
  const auto binary_among = [&](std::vector<std::string> symbols) {
    Session session(Symbolicator({.symbols = std::move(symbols), .system = false, .cache = false}));
    const auto binary = SearchFinder(session.search, {}).find_binary(id);
    return binary && !binary->segments().empty();
  };
  CHECK(!binary_among({folder.path}));
  CHECK(binary_among({folder.path, program}));
}

}  // namespace
}  // namespace symbolicate::test
