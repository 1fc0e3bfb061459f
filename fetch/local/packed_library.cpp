#include "fetch/local/packed_library.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/bytes/file.h"
#include "base/errors.h"
#include "base/text.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

struct StoredMember {
  std::string name;
  std::uint64_t start = 0;
};

/// Fewer than `size` bytes if the file ends.
std::string bytes_at(const File& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(std::min(size, file.size()), '\0');
  bytes.resize(file.read_at(offset, bytes));
  return bytes;
}

/// Little-endian. What lies past the end is zero.
std::uint64_t zip_field(std::string_view record, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t at = offset + size; at-- > offset;) {
    value = value << 8 | (at < record.size() ? static_cast<unsigned char>(record[at]) : 0U);
  }
  return value;
}

/// Android takes no Zip64, so the plain end record tells where it is.
std::string central_directory(const File& zip) {
  constexpr std::uint64_t longest_end = 22 + 0xffff;
  const std::string tail =
      bytes_at(zip, zip.size() - std::min(zip.size(), longest_end), longest_end);
  const auto end = std::string_view(tail).substr(std::min(tail.rfind("PK\x05\x06"), tail.size()));
  return bytes_at(zip, zip_field(end, 16, 4), zip_field(end, 12, 4));
}

/// libzip does not tell where a member's bytes are.
std::optional<StoredMember> loadable_member_at(const File& zip, std::uint64_t offset) {
  constexpr std::size_t entry_size = 46;
  constexpr std::size_t local_header_size = 30;
  constexpr std::uint64_t page_size = 4096;
  const std::string directory = central_directory(zip);
  for (std::string_view rest = directory;
       rest.size() >= entry_size && rest.starts_with("PK\x01\x02");) {
    const std::uint64_t name_size = zip_field(rest, 28, 2);
    const std::string_view name = rest.substr(entry_size, name_size);
    if (const bool is_stored = zip_field(rest, 10, 2) == 0; is_stored && name.ends_with(".so")) {
      const std::uint64_t header_offset = zip_field(rest, 42, 4);
      const std::string header = bytes_at(zip, header_offset, local_header_size);
      const std::uint64_t start =
          header_offset + local_header_size + zip_field(header, 26, 2) + zip_field(header, 28, 2);
      if (start % page_size == 0 && offset >= start && offset - start < zip_field(rest, 24, 4)) {
        return StoredMember{std::string(name), start};
      }
    }
    rest.remove_prefix(std::min<std::uint64_t>(
        rest.size(), entry_size + name_size + zip_field(rest, 30, 2) + zip_field(rest, 32, 2)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<PackedLibrary> packed_library_at(std::vector<FileRef> packages, const ModuleId& apk,
                                               std::uint64_t offset) {
  const auto has_other_name = [&](const FileRef& package) {
    return base_name(package.name) != base_name(apk.path);
  };
  if (!std::ranges::all_of(packages, has_other_name)) {
    std::erase_if(packages, has_other_name);
  }
  std::vector<StoredMember> members;
  for (const FileRef& package : packages) {
    with_context(package.location, [&] {
      File file = package.path.empty() ? File::anonymous() : File::open_regular(package.path);
      if (package.path.empty()) {
        copy_stream(*package.open(), file);
      }
      if (auto member = loadable_member_at(file, offset)) {
        members.push_back(std::move(*member));
      }
    });
  }
  if (members.size() != 1) {
    return std::nullopt;
  }
  return PackedLibrary{normal_module_id({.debug_id = apk.debug_id,
                                         .code_id = apk.code_id,
                                         .path = apk.path + "!/" + members[0].name,
                                         .arch = apk.arch}),
                       members[0].start};
}

}  // namespace symbolicate
