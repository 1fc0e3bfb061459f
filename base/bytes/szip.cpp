// An szip file is a header, an optional dictionary, the offset of each chunk, then the chunks.
// Each chunk went through one of xz's branch filters, and was then deflated on its own.

#include "base/bytes/szip.h"

#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>
#include <string>
#include <vector>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t szip_header_size = 20;
constexpr std::size_t chunk_alignment = 4096;
constexpr std::size_t max_chunk_size = 32768;
/// 4 GiB in the smallest chunks, since a filter's positions have 32 bits.
constexpr std::size_t max_chunk_count = std::size_t{1} << 20;
constexpr std::array<lzma_vli, 4> filters = {LZMA_VLI_UNKNOWN, LZMA_FILTER_ARMTHUMB,
                                             LZMA_FILTER_ARM, LZMA_FILTER_X86};

void require(bool condition, const char* fault) {
  if (!condition) {
    throw Error(std::string("the szip stream is ") + fault);
  }
}

Bytes read_exactly(Stream& source, std::size_t size) {
  Bytes bytes(size);
  require(read_fully(source, {reinterpret_cast<char*>(bytes.data()), size}) == size, "cut short");
  return bytes;
}

std::size_t little_endian(const Bytes& bytes, std::size_t offset, std::size_t size) {
  std::size_t value = 0;
  while (size > 0) {
    value = value << 8 | bytes[offset + --size];
  }
  return value;
}

/// liblzma runs a branch filter only behind LZMA2, so the chunk is framed as a stored LZMA2 block.
void undo_filter(lzma_vli filter, std::size_t position, Bytes& chunk) {
  Bytes framed(chunk.size() + 4);
  framed[0] = 1;
  framed[1] = static_cast<std::uint8_t>((chunk.size() - 1) >> 8);
  framed[2] = static_cast<std::uint8_t>(chunk.size() - 1);
  std::copy(chunk.begin(), chunk.end(), framed.begin() + 3);

  lzma_options_bcj branch{static_cast<std::uint32_t>(position)};
  lzma_options_lzma stored{};
  stored.dict_size = max_chunk_size;
  const std::array<lzma_filter, 3> chain = {
      {{filter, &branch}, {LZMA_FILTER_LZMA2, &stored}, {LZMA_VLI_UNKNOWN, nullptr}}};
  std::size_t read = 0;
  std::size_t written = 0;
  if (lzma_raw_buffer_decode(chain.data(), nullptr, framed.data(), &read, framed.size(),
                             chunk.data(), &written, chunk.size()) != LZMA_OK) {
    throw std::bad_alloc();  // The framing is ours, so nothing else can fail.
  }
}

class SzipStream final : public Stream {
 public:
  explicit SzipStream(std::unique_ptr<Stream> source) : source_(std::move(source)) {
    const Bytes header = read_exactly(*source_, szip_header_size);
    chunk_size_ = little_endian(header, 8, 2);
    chunk_count_ = little_endian(header, 12, 4);
    last_chunk_size_ = little_endian(header, 16, 2);
    window_bits_ = header[18] < 128 ? header[18] : header[18] - 256;
    require(chunk_size_ % chunk_alignment == 0 && chunk_size_ <= max_chunk_size &&
                last_chunk_size_ >= 1 && last_chunk_size_ <= chunk_size_ && chunk_count_ >= 1 &&
                chunk_count_ <= max_chunk_count,
            "damaged: its header has impossible sizes");
    require(header[19] < filters.size(), "packed with an unknown filter");
    filter_ = filters[header[19]];

    dictionary_ = read_exactly(*source_, little_endian(header, 10, 2));
    offsets_ = read_exactly(*source_, 4 * chunk_count_);
    require(offset_of(0) == szip_header_size + dictionary_.size() + offsets_.size(),
            "damaged: its first chunk is misplaced");
    offsets_.insert(offsets_.end(), header.begin() + 4, header.begin() + 8);  // The total size.
  }

  std::size_t read(std::span<char> into) override {
    if (position_ == chunk_.size() && next_chunk_ < chunk_count_) {
      unpack_next_chunk();
    }
    const std::size_t count = std::min(into.size(), chunk_.size() - position_);
    std::copy_n(reinterpret_cast<const char*>(chunk_.data()) + position_, count, into.data());
    position_ += count;
    return count;
  }

  [[nodiscard]] std::uint64_t size_hint() const override {
    return (chunk_count_ - 1) * chunk_size_ + last_chunk_size_;
  }

 private:
  [[nodiscard]] std::size_t offset_of(std::size_t chunk) const {
    return little_endian(offsets_, 4 * chunk, 4);
  }

  void unpack_next_chunk() {
    const std::size_t index = next_chunk_++;
    const std::size_t packed_size = offset_of(index + 1) - offset_of(index);
    require(packed_size <= 2 * chunk_size_, "damaged: a chunk is misplaced");
    chunk_.resize(next_chunk_ == chunk_count_ ? last_chunk_size_ : chunk_size_);
    position_ = 0;
    require(inflate_chunk(read_exactly(*source_, packed_size)),
            "damaged: a chunk does not inflate to its size");
    if (filter_ != LZMA_VLI_UNKNOWN) {
      undo_filter(filter_, index * chunk_size_, chunk_);
    }
  }

  bool inflate_chunk(const Bytes& packed) {
    z_stream inflater{};
    inflater.next_in = packed.data();
    inflater.avail_in = static_cast<uInt>(packed.size());
    inflater.next_out = chunk_.data();
    inflater.avail_out = static_cast<uInt>(chunk_.size());
    int status = inflateInit2(&inflater, window_bits_);
    if (status == Z_OK && !dictionary_.empty()) {
      status = inflateSetDictionary(&inflater, dictionary_.data(),
                                    static_cast<uInt>(dictionary_.size()));
    }
    status = status == Z_OK ? inflate(&inflater, Z_FINISH) : status;
    inflateEnd(&inflater);
    if (status == Z_MEM_ERROR) {
      throw std::bad_alloc();
    }
    return status == Z_STREAM_END && inflater.avail_out == 0;
  }

  std::unique_ptr<Stream> source_;
  std::size_t chunk_size_;
  std::size_t chunk_count_;
  std::size_t last_chunk_size_;
  int window_bits_;
  lzma_vli filter_;
  Bytes dictionary_;
  Bytes offsets_;  ///< As in the file, followed by where the last chunk ends.

  std::size_t next_chunk_ = 0;
  Bytes chunk_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Stream> decode_szip(std::unique_ptr<Stream> source) {
  return std::make_unique<SzipStream>(std::move(source));
}

}  // namespace symbolicate
