#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes/buffer.h"

namespace symbolicate {

/// Bytes read once, from first to last.
class Stream {
 public:
  virtual ~Stream() = default;
  /// Fills the start of `into` and returns how much; 0 at the end. Throws Error on damage.
  virtual std::size_t read(std::span<char> into) = 0;
  /// After the end: whether it came early, as in a gzip stream without its trailer.
  [[nodiscard]] virtual bool was_cut() const { return false; }
  /// How many bytes there claim to be; 0 if unknown. Never a bound.
  [[nodiscard]] virtual std::uint64_t size_hint() const { return 0; }
};

/// A stream of `bytes`, which must outlive it.
[[nodiscard]] std::unique_ptr<Stream> stream_of(std::string_view bytes);

/// A stream whose start can be looked at first, and which refuses to yield more than a limit.
class PeekStream final : public Stream {
 public:
  static constexpr std::size_t head_size = std::size_t{64} << 10;

  PeekStream(std::unique_ptr<Stream> source, std::uint64_t limit);

  /// The first `head_size` bytes, or all if there are fewer, wherever reading has got to.
  [[nodiscard]] std::string_view head() const { return head_.view().substr(start_); }
  /// Drops the first `count` bytes of the head, before any read.
  void skip(std::size_t count);

  std::size_t read(std::span<char> into) override;
  [[nodiscard]] bool was_cut() const override { return source_->was_cut(); }
  [[nodiscard]] std::uint64_t size_hint() const override { return source_->size_hint(); }

 private:
  std::unique_ptr<Stream> source_;
  std::uint64_t limit_;
  Buffer head_;
  std::size_t start_ = 0;
  std::uint64_t position_ = 0;
};

/// Throws the Error that names the limit and its flag, if `size` is past it.
void check_unpacked_size(std::uint64_t size, std::uint64_t limit);

/// Reads until `into` is full or the stream ends, and returns how much.
std::size_t read_fully(Stream& stream, std::span<char> into);
/// Appends the next part of the stream; false at its end.
bool read_more(Stream& stream, Buffer& buffer);
/// The rest of the stream.
[[nodiscard]] Buffer read_all(Stream& stream);

/// The content of `source`, inflated if it is gzip, and at most `limit` bytes of it.
[[nodiscard]] std::unique_ptr<PeekStream> unpack(std::unique_ptr<Stream> source,
                                                 std::uint64_t limit);

}  // namespace symbolicate
