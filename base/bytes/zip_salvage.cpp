#include "base/bytes/zip_salvage.h"

#include <fmt/core.h>

#include "base/bytes/inflate.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

constexpr std::string_view member_signature = "PK\x03\x04";
constexpr std::string_view descriptor_signature = "PK\x07\x08";
constexpr std::size_t header_size = 30;
constexpr std::uint32_t stored = 0;
constexpr std::uint32_t deflated = 8;

std::uint32_t little_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint32_t value = 0;
  while (size-- > 0) {
    value = value << 8 | static_cast<unsigned char>(bytes[offset + size]);
  }
  return value;
}

struct LocalMember {
  std::string name;
  std::uint32_t method = 0;
  std::string_view data;
  std::optional<std::uint32_t> crc;  ///< None if the cut took it.
  bool is_whole = false;
};

/// Where the data of a member ends whose header leaves its size to a descriptor after it.
std::optional<std::size_t> find_end(const LocalMember& member, std::uint64_t limit) {
  if (member.method == deflated) {
    try {
      return deflate_stream_length(member.data, limit);
    } catch (const Error&) {  // Reading the member reports it.
      return std::nullopt;
    }
  }
  for (std::size_t at = member.data.find(descriptor_signature);
       at != std::string_view::npos && member.data.size() - at >= 12;
       at = member.data.find(descriptor_signature, at + 1)) {
    if (little_endian(member.data, at + 8, 4) == static_cast<std::uint32_t>(at)) {
      return at;
    }
  }
  return std::nullopt;
}

/// Takes one member from the start of `rest`.
std::optional<LocalMember> take_member(std::string_view& rest, std::uint64_t limit) {
  if (!rest.starts_with(member_signature) || rest.size() < header_size) {
    return std::nullopt;
  }
  const std::string_view header = rest.substr(0, header_size);
  const std::size_t name_size = little_endian(header, 26, 2);
  const std::size_t data_offset = header_size + name_size + little_endian(header, 28, 2);
  if (rest.size() < data_offset) {
    return std::nullopt;
  }
  LocalMember member{std::string(rest.substr(header_size, name_size)), little_endian(header, 8, 2),
                     rest.substr(data_offset), std::nullopt};
  const bool has_descriptor = (little_endian(header, 6, 2) & 8) != 0;
  const std::uint32_t declared = little_endian(header, 18, 4);
  const auto size = has_descriptor || declared == ~0U ? find_end(member, limit) : declared;
  member.is_whole = size && *size <= member.data.size();
  rest = member.is_whole ? member.data.substr(*size) : "";
  member.data.remove_suffix(rest.size());
  if (member.is_whole && !has_descriptor) {
    member.crc = little_endian(header, 14, 4);
  } else if (consume_prefix(rest, descriptor_signature); rest.size() >= 4) {
    member.crc = little_endian(rest, 0, 4);
    rest.remove_prefix(std::min(rest.substr(0, 24).find(member_signature), rest.size()));
  }
  return member;
}

class StoredStream final : public Stream {
 public:
  StoredStream(MappedFile zip, const LocalMember& member)
      : zip_(std::move(zip)), stream_(stream_of(member.data)), is_whole_(member.is_whole) {}
  std::size_t read(std::span<char> into) override { return stream_->read(into); }
  [[nodiscard]] bool was_cut() const override { return !is_whole_; }

 private:
  MappedFile zip_;
  std::unique_ptr<Stream> stream_;
  bool is_whole_;
};

std::unique_ptr<Stream> open_member(const MappedFile& zip, const LocalMember& member) {
  auto bytes = std::make_unique<StoredStream>(zip, member);
  if (member.method == deflated) {
    return inflate_raw(std::move(bytes), member.crc, 0);
  }
  if (member.method != stored) {
    throw Error(fmt::format("cannot unpack zip method {} from a cut archive", member.method));
  }
  if (member.crc && update_crc32(0, member.data) != *member.crc) {
    throw Error("damaged: the checksum does not match");
  }
  return bytes;
}

}  // namespace

ZipListing salvage_zip(const MappedFile& zip, const std::string& location, std::uint64_t limit) {
  ZipListing listing;
  std::string_view rest = zip.view();
  std::string last;
  while (const auto member = take_member(rest, limit)) {
    last = (member->is_whole ? "after " : "inside ") + member->name;
    if (!member->name.ends_with('/')) {
      listing.members.push_back({member->name, location + "!/" + member->name, "",
                                 [zip, member] { return open_member(zip, *member); }});
    }
  }
  if (last.empty()) {
    throw Error(is_zip(zip.view()) ? "the zip is cut short before its first member" : "not a zip");
  }
  listing.truncation =
      fmt::format("the zip is cut short or damaged {} ({} bytes); any later members are lost", last,
                  zip.view().size());
  return listing;
}

}  // namespace symbolicate
