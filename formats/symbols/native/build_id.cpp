#include "formats/symbols/native/build_id.h"

#include <algorithm>
#include <cstdint>

namespace symbolicate {
namespace {

/// As much of that part as `bytes` holds.
std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size);
}

std::uint64_t number_in(std::string_view bytes, bool little_endian) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value =
        value << 8 | static_cast<unsigned char>(bytes[little_endian ? bytes.size() - 1 - i : i]);
  }
  return value;
}

}  // namespace

std::string hex_of_bytes(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const char byte : bytes) {
    hex += digits[static_cast<unsigned char>(byte) >> 4];
    hex += digits[static_cast<unsigned char>(byte) & 15];
  }
  return hex;
}

std::string build_id_in_notes(std::string_view notes, bool little_endian) {
  constexpr std::uint64_t header_size = 12;
  constexpr std::uint64_t gnu_build_id = 3;
  constexpr std::string_view owner("GNU\0", 4);
  const auto padded = [](std::uint64_t size) { return (size + 3) & ~std::uint64_t{3}; };
  while (notes.size() >= header_size) {
    const std::uint64_t name_size = number_in(notes.substr(0, 4), little_endian);
    const std::uint64_t size = number_in(notes.substr(4, 4), little_endian);
    const std::uint64_t start = header_size + padded(name_size);
    if (number_in(notes.substr(8, 4), little_endian) == gnu_build_id &&
        notes.substr(header_size, name_size) == owner && start + size <= notes.size()) {
      return hex_of_bytes(notes.substr(start, size));
    }
    notes = part_of(notes, start + padded(size), notes.size());
  }
  return {};
}

std::string build_id_in_head(std::string_view head) {
  constexpr std::uint64_t note_segment = 4;
  if (!head.starts_with("\177ELF") || head.size() < 6) {
    return {};
  }
  const std::uint64_t word = head[4] == 2 ? 8 : 4;
  const bool little_endian = head[5] == 1;
  const auto field = [&](std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    return number_in(part_of(bytes, offset, size), little_endian);
  };
  const auto table = part_of(head, field(head, 24 + word, word), head.size());  // e_phoff
  const std::uint64_t entry_size = field(head, 30 + 3 * word, 2);
  const std::uint64_t count = field(head, 32 + 3 * word, 2);
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto entry = part_of(table, i * entry_size, entry_size);
    if (field(entry, 0, 4) == note_segment) {
      const auto notes = part_of(head, field(entry, word, word), field(entry, 4 * word, word));
      if (auto id = build_id_in_notes(notes, little_endian); !id.empty()) {
        return id;
      }
    }
  }
  return {};
}

}  // namespace symbolicate
