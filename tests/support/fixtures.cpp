#include "tests/support/fixtures.h"

#include <doctest/doctest.h>

#include <cstdlib>

#include "base/bytes/file.h"
#include "formats/profiles/folded/writer.h"
#include "formats/profiles/reader.h"
#include "symbolicate/error.h"

namespace symbolicate::test {

std::string testdata(std::string_view name) { return join_path(SYMBOLICATE_TESTDATA, name); }

std::optional<std::string> conformance(std::string_view name) {
  const char* const folder = std::getenv("SYMBOLICATE_CONFORMANCE_DIR");
  if (folder == nullptr || !is_directory(folder)) {
    MESSAGE("skipped: SYMBOLICATE_CONFORMANCE_DIR does not name the conformance data");
    return std::nullopt;
  }
  return join_path(folder, name);
}

std::string read_file(const std::string& path) {
  return std::string(read_all(*unpack(stream_of(File::open(path)), ~std::uint64_t{0})).view());
}

Profile profile_of(std::string_view bytes) {
  ThreadBudget budget;
  const Options options;
  auto profile = read_profile(stream_of(bytes), {options, budget});
  if (!profile) {
    throw Error("not a profile");
  }
  return std::move(*profile);
}

std::string folded(const Profile& profile) {
  ThreadBudget budget;
  std::string text;
  StringSink sink(text);
  write_folded(profile, {{}, {}, budget, ""}, sink);
  sink.finish();
  return text;
}

}  // namespace symbolicate::test
