#include "formats/profiles/processed/write/slabs.h"

#include "formats/profiles/processed/versions.h"
#include "symbolicate/error.h"

namespace symbolicate::processed {

void Slabs::write(Sink& out) const {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t alignment = 8;
  const auto count = static_cast<std::uint32_t>(slabs_.size());
  std::vector<std::uint32_t> words{1, count, count - 1};  // The version, and the root.
  std::vector<std::size_t> paddings;
  std::uint64_t offset = jslb_magic.size() + sizeof(std::uint32_t) * 3 * (1 + slabs_.size());
  for (const Slab& slab : slabs_) {
    offset += paddings.emplace_back(-offset % alignment);
    const std::uint64_t start = offset;
    for (const Buffer& piece : slab.pieces) {
      offset += piece.size();
    }
    if (offset > UINT32_MAX) {
      throw Error("it is larger than the 4 GiB that a JSLB file can hold; write it as processed");
    }
    words.insert(words.end(), {slab.type, static_cast<std::uint32_t>(start),
                               static_cast<std::uint32_t>(offset - start)});
  }
  out.write(jslb_magic);
  out.write({reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
  for (std::size_t slab = 0; slab < slabs_.size(); ++slab) {
    out.write(std::string(paddings[slab], '\0'));
    for (const Buffer& piece : slabs_[slab].pieces) {
      out.write(piece.view());
    }
  }
}

}  // namespace symbolicate::processed
