#include "formats/io/zip_writer.h"

#include <fmt/core.h>
#include <zip.h>

#include <deque>
#include <optional>

#include "formats/io/file.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Tells libzip that its bytes are deflated already, so that it copies them.
struct PackedSource {
  const PackedMember& member;
  std::uint64_t packed_size;
  std::optional<File> file{};

  zip_int64_t answer(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_OPEN:
        file = File::open(member.path);
        return 0;
      case ZIP_SOURCE_READ:
        return static_cast<zip_int64_t>(file->read({static_cast<char*>(data), size}));
      case ZIP_SOURCE_CLOSE:
        file.reset();
        return 0;
      case ZIP_SOURCE_STAT:
        describe(*static_cast<zip_stat_t*>(data));
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{ZIP_ER_READ, 0, nullptr};
        return zip_error_to_data(&error, data, size);
      }
      default:
        return 0;
    }
  }

  void describe(zip_stat_t& stat) const {
    stat.valid |= ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
    stat.size = member.size;
    stat.comp_size = packed_size;
    stat.comp_method = ZIP_CM_DEFLATE;
    stat.crc = member.crc;
  }

  static zip_int64_t callback(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    try {
      return static_cast<PackedSource*>(self)->answer(data, size, command);
    } catch (const std::exception&) {
      return -1;
    }
  }
};

}  // namespace

void write_zip(const std::string& path, std::span<const PackedMember> members) {
  constexpr zip_uint16_t first_of_1980 = 1 << 5 | 1;
  constexpr zip_uint32_t readable_file = 0100644U << 16;

  std::deque<PackedSource> sources;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip(
      zip_open(path.c_str(), ZIP_CREATE | ZIP_EXCL, nullptr), zip_discard);
  if (!zip) {
    throw Error("cannot create the zip");
  }
  const auto fail = [&] { throw Error(fmt::format("cannot write: {}", zip_strerror(zip.get()))); };
  for (const PackedMember& member : members) {
    sources.push_back({member, File::open(member.path).size()});
    zip_source_t* source = zip_source_function(zip.get(), PackedSource::callback, &sources.back());
    const zip_int64_t added = zip_file_add(zip.get(), member.name.c_str(), source, 0);
    if (added < 0) {
      zip_source_free(source);
      fail();
    }
    const auto index = static_cast<zip_uint64_t>(added);
    zip_file_set_dostime(zip.get(), index, 0, first_of_1980, 0);
    zip_file_set_external_attributes(zip.get(), index, 0, ZIP_OPSYS_UNIX, readable_file);
  }
  if (zip_close(zip.get()) != 0) {
    fail();
  }
  std::ignore = zip.release();
}

}  // namespace symbolicate
