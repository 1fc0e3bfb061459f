#include "base/bytes/stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/inflate.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

class MemoryStream final : public Stream {
 public:
  explicit MemoryStream(std::string_view bytes) : bytes_(bytes) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = bytes_.copy(into.data(), into.size(), position_);
    position_ += count;
    return count;
  }
  [[nodiscard]] std::uint64_t size_hint() const override { return bytes_.size(); }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<Stream> stream_of(std::string_view bytes) {
  return std::make_unique<MemoryStream>(bytes);
}

PeekStream::PeekStream(std::unique_ptr<Stream> source, std::uint64_t limit)
    : source_(std::move(source)), limit_(limit) {
  head_.resize(read_fully(*source_, head_.room(head_size).first(head_size)));
}

void PeekStream::skip(std::size_t count) { position_ = start_ += count; }

std::size_t PeekStream::read(std::span<char> into) {
  // Not before the first read: a huge file of another kind is only looked at, and is no error.
  check_unpacked_size(source_->size_hint(), limit_);
  const std::size_t count = position_ < head_.size()
                                ? head_.view().copy(into.data(), into.size(), position_)
                                : source_->read(into);
  position_ += count;
  check_unpacked_size(position_, limit_);
  return count;
}

void check_unpacked_size(std::uint64_t size, std::uint64_t limit) {
  if (size > limit) {
    throw Error(
        fmt::format("unpacks to more than the limit of {} bytes, set by the option "
                    "`max_unpacked_bytes` (--max-unpacked)",
                    limit));
  }
}

std::size_t read_fully(Stream& stream, std::span<char> into) {
  std::size_t total = 0;
  while (total < into.size()) {
    const std::size_t count = stream.read(into.subspan(total));
    if (count == 0) {
      break;
    }
    total += count;
  }
  return total;
}

bool read_more(Stream& stream, Buffer& buffer) {
  constexpr std::size_t step = std::size_t{256} << 10;
  // A declared size is believed only so far, and only once the stream has begun to deliver.
  constexpr std::uint64_t most_believed = std::uint64_t{256} << 20;
  const std::uint64_t expected = std::min(stream.size_hint(), most_believed);
  const bool reserve = buffer.size() > 0 && expected > buffer.size();
  const auto room = buffer.room(step + (reserve ? expected - buffer.size() : 0));
  const std::size_t count = stream.read(room.first(step));
  buffer.resize(buffer.size() + count);
  return count > 0;
}

Buffer read_all(Stream& stream) {
  Buffer buffer;
  while (read_more(stream, buffer)) {
  }
  return buffer;
}

std::unique_ptr<PeekStream> unpack(std::unique_ptr<Stream> source, std::uint64_t limit) {
  auto stream = std::make_unique<PeekStream>(std::move(source), limit);
  // Twice, as a server or a script may gzip what is gzipped already.
  for (int layer = 0; layer < 2 && is_gzip(stream->head()); ++layer) {
    stream = std::make_unique<PeekStream>(inflate_gzip(std::move(stream)), limit);
  }
  return stream;
}

}  // namespace symbolicate
