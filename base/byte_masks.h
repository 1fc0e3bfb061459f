#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace symbolicate {

/// Sixteen bytes in one vector register, on any processor. A comparison gives -1 for each match.
using Bytes16 = signed char __attribute__((vector_size(16)));

[[nodiscard]] inline Bytes16 load16(const char* bytes) {
  Bytes16 vector;
  std::memcpy(&vector, bytes, sizeof vector);
  return vector;
}

/// Bit i is set if byte i of a comparison matched.
[[nodiscard]] inline std::uint64_t to_bits(Bytes16 matches) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(matches)));
#else
  static_assert(std::endian::native == std::endian::little);
  const auto gather = [](std::uint64_t half) {
    return (half & 0x8040201008040201U) * 0x0101010101010101U >> 56;
  };
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2> >(matches);
  return gather(halves[0]) | gather(halves[1]) << 8;
#endif
}

/// `to_bits` of `compare`, over 64 bytes.
template <typename Compare>
[[nodiscard]] std::uint64_t match64(const char* bytes, Compare compare) {
  return to_bits(compare(load16(bytes))) | to_bits(compare(load16(bytes + 16))) << 16 |
         to_bits(compare(load16(bytes + 32))) << 32 | to_bits(compare(load16(bytes + 48))) << 48;
}

[[nodiscard]] inline std::size_t lowest_bit(std::uint64_t bits) {
  return static_cast<std::size_t>(std::countr_zero(bits));
}

}  // namespace symbolicate
