#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#ifdef __aarch64__
#include <arm_neon.h>
#endif

namespace symbolicate {

/// Sixteen bytes in one vector register, on any processor. A comparison gives -1 for each match.
using Bytes16 = signed char __attribute__((vector_size(16)));

[[nodiscard]] inline Bytes16 load16(const char* bytes) {
  Bytes16 vector;
  std::memcpy(&vector, bytes, sizeof vector);
  return vector;
}

#ifdef __aarch64__
/// NEON cannot gather bits. So each match keeps a bit of its own, and neighbours are added up.
[[nodiscard]] inline uint8x16_t own_bits(Bytes16 matches) {
  constexpr uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  return vandq_u8(std::bit_cast<uint8x16_t>(matches), bits);
}
#endif

/// Bit i is set if byte i of a comparison matched.
[[nodiscard]] inline std::uint64_t to_bits(Bytes16 matches) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(std::bit_cast<Chars>(matches)));
#elif defined(__aarch64__)
  const uint8x16_t bits = own_bits(matches);
  return vaddv_u8(vget_low_u8(bits)) | std::uint64_t{vaddv_u8(vget_high_u8(bits))} << 8;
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
#ifdef __aarch64__
  const auto bits = [&](int offset) { return own_bits(compare(load16(bytes + offset))); };
  const uint8x16_t sums = vpaddq_u8(vpaddq_u8(bits(0), bits(16)), vpaddq_u8(bits(32), bits(48)));
  return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
#else
  return to_bits(compare(load16(bytes))) | to_bits(compare(load16(bytes + 16))) << 16 |
         to_bits(compare(load16(bytes + 32))) << 32 | to_bits(compare(load16(bytes + 48))) << 48;
#endif
}

[[nodiscard]] inline std::size_t lowest_bit(std::uint64_t bits) {
  return static_cast<std::size_t>(std::countr_zero(bits));
}

/// Has the processor begin to load a text that will soon be read.
inline void prefetch(std::string_view text) {
  constexpr std::size_t line_size = 64;
  for (std::size_t at = 0; at < text.size(); at += line_size) {
    __builtin_prefetch(&text[at]);
  }
}

}  // namespace symbolicate
