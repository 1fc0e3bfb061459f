// The bytes are compared, since a wrong branch filter damages only code, and lookups still pass.

#include <doctest/doctest.h>

#include <string>
#include <utility>

#include "base/bytes/szip.h"
#include "base/bytes/xz.h"
#include "symbolicate/error.h"
#include "tests/support/fixtures.h"

namespace symbolicate::test {
namespace {

std::string unpacked(std::string_view bytes) {
  const auto stream = is_xz(bytes) ? decode_xz(stream_of(bytes)) : decode_szip(stream_of(bytes));
  return std::string(read_all(*stream).view());
}

std::string fixture(const std::string& name) { return read_file(testdata("android/" + name)); }

TEST_CASE("a packed library unpacks to its bytes, and any part of one is refused") {
  for (const std::string name :
       {"armv7.szip", "armv7.thumb.szip", "armv6.arm.szip", "x86.x86.szip", "armv7.thumb.xz"}) {
    CAPTURE(name);
    const std::string packed = fixture(name);
    CHECK((unpacked(packed) == fixture(name.substr(0, name.find('.')) + ".so")));
    for (std::size_t size = packed.size() - 1; size > 0; size = size * 9 / 10) {
      CHECK_THROWS_AS(unpacked(packed.substr(0, size)), Error);
    }
  }
}

TEST_CASE("libraries packed by Mozilla's szip and by xz") {
  const auto folder = conformance("symbols/android");
  if (!folder) {
    return;
  }
  for (const std::string name : {"armeabi-v7a.szip-none", "armeabi-v7a.szip-thumb-dict",
                                 "armeabi-v7a.xz-thumb", "armeabi.szip-arm", "x86.szip-x86"}) {
    CAPTURE(name);
    CHECK((unpacked(read_file(*folder + "/" + name + ".so")) ==
           read_file(*folder + "/" + name.substr(0, name.find('.')) + ".so")));
  }
}

TEST_CASE("an szip header that cannot be true is refused") {
  const struct {
    std::string_view why;
    std::size_t offset;
    char byte;
  } cases[] = {
      {"total size of gigabytes", 7, 0x7f}, {"chunks of no size", 9, 0},
      {"chunks of part of a page", 8, 1},   {"chunks larger than they unpack to", 9, 0x20},
      {"billions of chunks", 15, 0x7f},     {"last chunk larger than a chunk", 17, 0x7f},
      {"impossible window", 18, 100},       {"unknown filter", 19, 4},
      {"first chunk misplaced", 20, 0},     {"second chunk past the end", 27, 0x7f},
  };
  for (const auto& c : cases) {
    CAPTURE(c.why);
    std::string packed = fixture("armv7.szip");
    packed[c.offset] = c.byte;
    CHECK_THROWS_AS(unpacked(packed), Error);
  }
}

}  // namespace
}  // namespace symbolicate::test
