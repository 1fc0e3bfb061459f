#pragma once

#include <cstdint>
#include <string>

#include "base/bytes/file.h"

namespace symbolicate {

/// A member whose content lies in a file as a raw deflate stream, so that it can be packed on any
/// thread, and before its turn.
struct PackedMember {
  std::string name{};  ///< In UTF-8.
  std::string path{};
  std::uint32_t crc = 0;
  std::uint64_t size = 0;  ///< Unpacked.
};

/// Writes a zip member by member, while later ones are still being made; libzip can only write all
/// at the end. Dates are fixed, so equal members give equal bytes.
class ZipWriter {
 public:
  explicit ZipWriter(File file) : file_(std::move(file)) {}

  /// After a failure, here or in `finish`, every later call fails too.
  void add(const PackedMember& member);
  void finish();

 private:
  void write(Stream& bytes);

  File file_;
  std::uint64_t offset_ = 0;
  std::uint64_t count_ = 0;
  std::string directory_;
  std::string failure_;
};

}  // namespace symbolicate
