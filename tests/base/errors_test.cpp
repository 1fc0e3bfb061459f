#include "base/errors.h"

#include <doctest/doctest.h>

namespace symbolicate {
namespace {

TEST_CASE("context keeps an error's kind") {
  const auto fail = [](ErrorKind kind) {
    with_context("a.zip", [&] { with_context("b.json", [&] { throw_error(kind, "no"); }); });
  };
  CHECK_THROWS_WITH_AS(fail(ErrorKind::data), "a.zip: b.json: no", Error);
  CHECK_THROWS_WITH_AS(fail(ErrorKind::machine), "a.zip: b.json: no", MachineError);
  CHECK_THROWS_WITH_AS(fail(ErrorKind::network), "a.zip: b.json: no", NetworkError);
  CHECK_THROWS_WITH_AS(fail(ErrorKind::usage), "a.zip: b.json: no", UsageError);
}

TEST_CASE("a shortage is the machine's fault, and a missing file is not") {
  const auto kind_for = [](std::errc cause) {
    try {
      throw_system_error("cannot open", std::make_error_code(cause));
    } catch (const Error& error) {
      return kind_of(error);
    }
  };
  CHECK(kind_for(std::errc::too_many_files_open) == ErrorKind::machine);
  CHECK(kind_for(std::errc::no_space_on_device) == ErrorKind::machine);
  CHECK(kind_for(std::errc::no_such_file_or_directory) == ErrorKind::data);
}

}  // namespace
}  // namespace symbolicate
