#pragma once

#include <llvm/Support/Endian.h>

#include <algorithm>
#include <ranges>

#include "worker/elf/elf_file.h"

namespace symbolicate::worker {

/// The linker's index of .eh_frame: a row for each function, by rising address.
class FrameIndex {
 public:
  explicit FrameIndex(const ElfFile& elf)
      : address_(elf.frame_index.begin),
        order_(elf.little_endian ? llvm::endianness::little : llvm::endianness::big) {
    const std::string_view bytes = elf.bytes_at(address_).substr(0, elf.frame_index.size());
    // Version 1, and the encodings that all linkers use: two 32-bit offsets from its start.
    if (bytes.starts_with("\x01\x1b\x03\x3b") && bytes.size() >= header_size) {
      const std::size_t count = llvm::support::endian::read32(&bytes[header_size - 4], order_);
      rows_ = bytes.substr(header_size, count * row_size);
    }
  }

  [[nodiscard]] std::size_t size() const { return rows_.size() / row_size; }
  [[nodiscard]] std::uint64_t function(std::size_t row) const { return at(row * row_size); }
  [[nodiscard]] std::uint64_t entry(std::size_t row) const { return at(row * row_size + 4); }
  /// That of the first function to start after `address`; else `size()`.
  [[nodiscard]] std::size_t row_after(std::uint64_t address) const {
    const auto rows = std::views::iota(std::size_t{0}, size());
    const auto found =
        std::ranges::upper_bound(rows, address, {}, [&](std::size_t row) { return function(row); });
    return found == rows.end() ? size() : *found;
  }

 private:
  static constexpr std::size_t header_size = 12;
  static constexpr std::size_t row_size = 8;

  [[nodiscard]] std::uint64_t at(std::size_t offset) const {
    return address_ + static_cast<std::uint64_t>(std::int64_t{
                          llvm::support::endian::read<std::int32_t>(&rows_[offset], order_)});
  }

  std::uint64_t address_;
  llvm::endianness order_;
  std::string_view rows_;
};

}  // namespace symbolicate::worker
