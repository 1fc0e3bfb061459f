#include "base/bytes/inflate.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

class InflateStream final : public Stream {
 public:
  InflateStream(std::unique_ptr<Stream> source, bool gzip, std::optional<std::uint32_t> crc,
                std::uint64_t size_hint)
      : source_(std::move(source)), gzip_(gzip), crc_(crc), size_hint_(size_hint) {
    isal_inflate_init(&state_);
    state_.crc_flag = gzip ? ISAL_GZIP : ISAL_GZIP_NO_HDR;
  }

  std::size_t read(std::span<char> into) override {
    const auto wanted = static_cast<std::uint32_t>(std::min(into.size(), std::size_t{1} << 30));
    state_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    state_.avail_out = wanted;
    while (state_.avail_out == wanted && wanted > 0 && !ended_) {
      const bool has_input = state_.avail_in > 0 || refill();
      const int result = isal_inflate(&state_);
      if (result != ISAL_DECOMP_OK) {
        throw Error(result == ISAL_INCORRECT_CHECKSUM ? wrong_checksum
                                                      : "damaged: the compressed data is invalid");
      }
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        end_member();
      } else if (!has_input && state_.avail_out == wanted) {
        ended_ = cut_ = true;
      }
    }
    return wanted - state_.avail_out;
  }

  [[nodiscard]] bool was_cut() const override { return cut_; }
  [[nodiscard]] std::uint64_t size_hint() const override { return size_hint_; }
  /// How much of the source the deflate stream has taken.
  [[nodiscard]] std::size_t consumed() const {
    return supplied_ - state_.avail_in - static_cast<std::size_t>(state_.read_in_length) / 8;
  }

 private:
  static constexpr const char* wrong_checksum = "damaged: the checksum does not match";
  static constexpr std::size_t input_size = std::size_t{64} << 10;

  /// Tops the input up, so that a gzip header is never split, which ISA-L 2.30 mishandles.
  bool refill() {
    const auto input = input_.room(input_size).first(input_size);
    std::copy_n(state_.next_in, state_.avail_in, input.data());
    const std::size_t count = read_fully(*source_, input.subspan(state_.avail_in));
    state_.next_in = reinterpret_cast<std::uint8_t*>(input.data());
    state_.avail_in += static_cast<std::uint32_t>(count);
    supplied_ += count;
    return state_.avail_in > 0;
  }

  void end_member() {
    if (crc_ && state_.crc != *crc_) {
      throw Error(wrong_checksum);
    }
    // As gzip does, ignore what follows unless it is another member.
    ended_ = !gzip_ || !refill() || state_.next_in[0] != 0x1f;
    if (!ended_) {
      isal_inflate_reset(&state_);
    }
  }

  std::unique_ptr<Stream> source_;
  bool gzip_;
  std::optional<std::uint32_t> crc_;
  std::uint64_t size_hint_;
  Buffer input_;
  std::size_t supplied_ = 0;
  bool ended_ = false;
  bool cut_ = false;
  inflate_state state_;
};

}  // namespace

std::unique_ptr<Stream> inflate_gzip(std::unique_ptr<Stream> source) {
  return std::make_unique<InflateStream>(std::move(source), true, std::nullopt, 0);
}

std::unique_ptr<Stream> inflate_raw(std::unique_ptr<Stream> source,
                                    std::optional<std::uint32_t> crc, std::uint64_t size_hint) {
  return std::make_unique<InflateStream>(std::move(source), false, crc, size_hint);
}

std::optional<std::size_t> deflate_stream_length(std::string_view bytes, std::uint64_t limit) {
  const auto stream = std::make_unique<InflateStream>(stream_of(bytes), false, std::nullopt, 0);
  Buffer discarded;
  for (std::uint64_t total = 0; read_more(*stream, discarded); discarded.resize(0)) {
    check_unpacked_size(total += discarded.size(), limit);
  }
  return stream->was_cut() ? std::nullopt : std::optional(stream->consumed());
}

std::uint32_t update_crc32(std::uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace symbolicate
