#include "base/bytes/xz.h"

#include <lzma.h>

#include <new>
#include <vector>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// A header can ask for a dictionary of gigabytes; `xz -9` uses 64 MiB.
constexpr std::uint64_t max_decoder_memory = std::uint64_t{256} << 20;

void check(lzma_ret status) {
  switch (status) {
    case LZMA_OK:
    case LZMA_STREAM_END:
      return;
    case LZMA_MEM_ERROR:
      throw std::bad_alloc();
    case LZMA_MEMLIMIT_ERROR:
      throw Error("the XZ stream needs more than 256 MiB to decode");
    case LZMA_BUF_ERROR:
      throw Error("the XZ stream is cut short");
    default:
      throw Error("the XZ stream is damaged");
  }
}

class XzStream final : public Stream {
 public:
  explicit XzStream(std::unique_ptr<Stream> source) : source_(std::move(source)) {
    check(lzma_stream_decoder(&decoder_, max_decoder_memory, LZMA_CONCATENATED));
  }
  XzStream(const XzStream&) = delete;
  XzStream& operator=(const XzStream&) = delete;
  ~XzStream() override { lzma_end(&decoder_); }

  std::size_t read(std::span<char> into) override {
    decoder_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    decoder_.avail_out = into.size();
    while (!ended_ && decoder_.avail_out > 0) {
      if (decoder_.avail_in == 0 && action_ == LZMA_RUN) {
        decoder_.next_in = reinterpret_cast<const std::uint8_t*>(input_.data());
        decoder_.avail_in = source_->read(input_);
        action_ = decoder_.avail_in == 0 ? LZMA_FINISH : LZMA_RUN;
      }
      const lzma_ret status = lzma_code(&decoder_, action_);
      check(status);
      ended_ = status == LZMA_STREAM_END;
    }
    return into.size() - decoder_.avail_out;
  }

 private:
  std::unique_ptr<Stream> source_;
  std::vector<char> input_ = std::vector<char>(std::size_t{64} << 10);
  lzma_stream decoder_{};
  lzma_action action_ = LZMA_RUN;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Stream> decode_xz(std::unique_ptr<Stream> source) {
  return std::make_unique<XzStream>(std::move(source));
}

}  // namespace symbolicate
