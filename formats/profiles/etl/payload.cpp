#include "formats/profiles/etl/payload.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace symbolicate::etl {

std::string utf8_of_utf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, 0);
  bytes.copy(reinterpret_cast<char*>(units.data()), units.size() * 2);
  if (std::ranges::all_of(units, [](char16_t unit) { return unit < 0x80; })) {
    return {units.begin(), units.end()};
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string guid_text(std::string_view bytes) {
  Fields guid(bytes);
  const std::uint32_t first = guid.u32();
  const std::uint16_t second = guid.u16();
  const std::uint16_t third = guid.u16();
  const std::uint64_t last = __builtin_bswap64(guid.u64());
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", first, second, third, last >> 48,
                     last & 0xffff'ffff'ffff);
}

std::string Payload::wide_text() {
  const std::string_view all = rest();
  std::size_t size = 0;
  while (size + 2 <= all.size() && number_at<char16_t>(all, size) != 0) {
    size += 2;
  }
  bytes(all.empty() ? 2 : std::min(size + 2, all.size()));
  return utf8_of_utf16(all.substr(0, size));
}

}  // namespace symbolicate::etl
