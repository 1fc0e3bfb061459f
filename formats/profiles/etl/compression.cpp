#include "formats/profiles/etl/compression.h"

#include <libfwnt.h>

#include <algorithm>
#include <bit>

#include "base/bytes/fields.h"

namespace symbolicate::etl {
namespace {

/// Returns the size of the chunk's content, or more than `out` holds if it is damaged.
std::size_t inflate_lznt1_chunk(Fields in, std::span<char> out) {
  std::size_t size = 0;
  while (!in.at_end()) {
    for (unsigned flags = in.u8() | 0x100U; flags != 1 && !in.at_end(); flags >>= 1) {
      if ((flags & 1) == 0 && size < out.size()) {
        out[size++] = static_cast<char>(in.u8());
        continue;
      }
      // The further into the chunk, the more of a code's bits are the distance.
      const auto length_bits = 16 - std::clamp<std::size_t>(std::bit_width(size - 1), 4, 12);
      const std::size_t code = in.u16();
      const std::size_t distance = (code >> length_bits) + 1;
      const std::size_t end = size + (code & ((std::size_t{1} << length_bits) - 1)) + 3;
      if (in.is_short() || distance > size || end > out.size()) {
        return out.size() + 1;
      }
      for (; size < end; ++size) {
        out[size] = out[size - distance];
      }
    }
  }
  return size;
}

/// Our own, since that of libfwnt 20181227 crashes on damaged input. Returns 0 for that.
std::size_t inflate_lznt1(Fields in, std::span<char> out) {
  std::size_t size = 0;
  for (unsigned head = 0; (head = in.u16()) != 0;) {
    const std::string_view chunk =
        in.bytes(std::min<std::size_t>((head & 0xfff) + 1, in.rest().size()));
    const std::span<char> room = out.subspan(size);
    size += (head & 0x8000) != 0 ? inflate_lznt1_chunk(Fields(chunk), room)
                                 : chunk.copy(room.data(), room.size());
    if (size > out.size()) {
      return 0;
    }
  }
  return size;
}

}  // namespace

std::string_view Inflater::inflate(std::string_view packed, std::size_t size) {
  constexpr std::size_t slack = 64;
  size += slack;  // So that a stream that holds too much does not seem to fit.
  const std::span<char> out = output_.room(size).first(size);
  if (method_ == 2) {
    return {out.data(), inflate_lznt1(Fields(packed), out)};
  }
  // libfwnt reads a few bytes past the end of damaged input.
  char* const padded = input_.room(packed.size() + slack).data();
  std::fill_n(std::ranges::copy(packed, padded).out, slack, 0);
  const auto decompress =
      method_ == 4 ? libfwnt_lzxpress_huffman_decompress : libfwnt_lzxpress_decompress;
  const int status = decompress(reinterpret_cast<const std::uint8_t*>(padded), packed.size(),
                                reinterpret_cast<std::uint8_t*>(out.data()), &size, nullptr);
  return {out.data(), status == 1 ? size : 0};
}

}  // namespace symbolicate::etl
