#include "base/bytes/zip_writer.h"

#include <doctest/doctest.h>

#include "base/bytes/scratch.h"
#include "base/bytes/zip_reader.h"

namespace symbolicate {
namespace {

TEST_CASE("libzip reads our zips, past the limits of the plain format too") {
  Scratch scratch;
  // "123456789" in a stored deflate block, and the check value of CRC-32.
  const std::string packed =
      scratch.store(*stream_of({"\1\x09\0\xF6\xFF"
                                "123456789",
                                14}));
  constexpr std::uint32_t crc = 0xCBF43926;
  constexpr std::uint64_t huge = std::uint64_t{5} << 30;
  for (const std::size_t count : {std::size_t{2}, std::size_t{66000}}) {
    const std::string path = scratch.new_path();
    ZipWriter writer(File::create(path));
    writer.add({"claims to be huge", packed, crc, huge});
    for (std::size_t index = 1; index < count; ++index) {
      writer.add({"é/" + std::to_string(index), packed, crc, 9});
    }
    writer.finish();

    const ZipListing listing = list_zip(file_on_disk(path), huge);
    CHECK(listing.truncation.empty());
    REQUIRE(listing.members.size() == count);
    CHECK(listing.members.front().open()->size_hint() == huge);
    CHECK(listing.members.back().name == "é/" + std::to_string(count - 1));
    CHECK(read_all(*listing.members.back().open()).view() == "123456789");
  }
}

}  // namespace
}  // namespace symbolicate
