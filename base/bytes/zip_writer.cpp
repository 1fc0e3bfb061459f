#include "base/bytes/zip_writer.h"

#include <algorithm>

#include "base/errors.h"

namespace symbolicate {
namespace {

constexpr std::uint64_t max16 = 0xFFFF;
constexpr std::uint64_t max32 = 0xFFFFFFFF;
constexpr std::uint64_t plain_version = 20;
constexpr std::uint64_t zip64_version = 45;
constexpr std::uint64_t made_on_unix = 3 << 8;

/// Little-endian fields of one width.
template <std::size_t width, typename... Integer>
std::string fields(Integer... values) {
  std::string bytes;
  for (const std::uint64_t value : {static_cast<std::uint64_t>(values)...}) {
    for (std::size_t byte = 0; byte < width; ++byte) {
      bytes += static_cast<char>(value >> (8 * byte));
    }
  }
  return bytes;
}

}  // namespace

void ZipWriter::write(Stream& bytes) {
  try {
    if (failure_.empty()) {
      copy_stream(bytes, file_);
      offset_ += bytes.size_hint();
      return;
    }
  } catch (...) {
    failure_ = describe_failure();
  }
  throw MachineError(failure_);
}

void ZipWriter::add(const PackedMember& member) {
  constexpr std::uint64_t utf8_name = 1 << 11;
  constexpr std::uint64_t deflated = 8;
  constexpr std::uint64_t first_of_1980 = 1 << 5 | 1;
  constexpr std::uint64_t readable_file = 0100644U << 16;
  if (member.name.size() > max16) {
    throw Error("the name is too long for a zip");
  }
  const auto content = stream_of(File::open(member.path));
  const std::uint64_t packed_size = content->size_hint();
  const bool is_zip64 = std::max({member.size, packed_size, offset_}) >= max32;
  const auto narrow = [&](std::uint64_t value) { return is_zip64 ? max32 : value; };
  const std::string sizes = fields<8>(member.size, packed_size);
  const std::string local_extra = is_zip64 ? fields<2>(1, 16) + sizes : "";
  const std::string central_extra = is_zip64 ? fields<2>(1, 24) + sizes + fields<8>(offset_) : "";
  const std::string common =
      fields<2>(is_zip64 ? zip64_version : plain_version, utf8_name, deflated, 0, first_of_1980) +
      fields<4>(member.crc, narrow(packed_size), narrow(member.size)) +
      fields<2>(member.name.size());

  directory_ += "PK\1\2" + fields<2>(made_on_unix | zip64_version) + common +
                fields<2>(central_extra.size(), 0, 0, 0) +
                fields<4>(readable_file, narrow(offset_)) + member.name + central_extra;
  ++count_;
  write(*stream_of("PK\3\4" + common + fields<2>(local_extra.size()) + member.name + local_extra));
  write(*content);
}

void ZipWriter::finish() {
  const std::uint64_t size = directory_.size();
  if (count_ >= max16 || offset_ + size >= max32) {
    directory_ += "PK\6\6" + fields<8>(44) + fields<2>(zip64_version, zip64_version) +
                  fields<4>(0, 0) + fields<8>(count_, count_, size, offset_);
    directory_ += "PK\6\7" + fields<4>(0) + fields<8>(offset_ + size) + fields<4>(1);
  }
  directory_ += "PK\5\6" + fields<2>(0, 0, std::min(count_, max16), std::min(count_, max16)) +
                fields<4>(std::min(size, max32), std::min(offset_, max32)) + fields<2>(0);
  write(*stream_of(directory_));
}

}  // namespace symbolicate
