#include "base/os/encoding.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "base/os/file.h"
#include "symbolicate/error.h"

namespace symbolicate {

struct Decoder::Native {
  iconv_t converter;
  std::size_t unit_size;
};

Decoder::Decoder(const std::string& encoding)
    : native_(new Native{iconv_open("UTF-8", encoding.c_str()),
                         encoding.starts_with("UTF-16") ? 2U : 1U}) {
  if (reinterpret_cast<std::intptr_t>(native_->converter) == -1) {
    require_spare_descriptors("cannot load the encoding " + encoding);
    throw UsageError(fmt::format("unknown encoding \"{}\"; `iconv -l` lists them", encoding));
  }
}

Decoder::~Decoder() { iconv_close(native_->converter); }

std::size_t Decoder::decode(std::string_view bytes, std::string& text) {
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  char* in = const_cast<char*>(bytes.data());
  std::size_t in_left = bytes.size();
  text.resize(4 * in_left);
  char* out = text.data();
  std::size_t out_left = text.size();
  while (iconv(native_->converter, &in, &in_left, &out, &out_left) == ~std::size_t{0} &&
         errno == EILSEQ && out_left >= replacement.size()) {
    const std::size_t skipped = std::min(native_->unit_size, in_left);
    in += skipped;
    in_left -= skipped;
    out += replacement.copy(out, out_left);
    out_left -= replacement.size();
  }
  text.resize(text.size() - out_left);
  return bytes.size() - in_left;
}

}  // namespace symbolicate
