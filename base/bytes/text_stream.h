#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes/stream.h"

namespace symbolicate {

/// `source`, which must outlive the result, from `encoding` to UTF-8, with U+FFFD for what cannot
/// be decoded. Throws UsageError for an unknown encoding.
[[nodiscard]] std::unique_ptr<Stream> decode(Stream& source, const std::string& encoding);

/// `source` without its byte-order mark, and in UTF-8 if that mark says UTF-16.
/// `had_mark` tells whether there was one, and so whether the encoding is now known.
struct UnmarkedText {
  std::unique_ptr<PeekStream> stream;
  bool had_mark = false;
};
[[nodiscard]] UnmarkedText remove_byte_order_mark(std::unique_ptr<PeekStream> source,
                                                  std::uint64_t limit);

/// Splits a stream into lines, in constant memory.
class LineReader {
 public:
  static constexpr std::size_t max_line_size = std::size_t{64} << 20;

  explicit LineReader(Stream& source) : source_(source) {}

  /// The next line without its LF or CRLF, valid until the next call; nothing at the end.
  std::optional<std::string_view> next();
  /// Of the line last returned, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  /// What ended that line: "\n", "\r\n", or nothing if the stream did.
  [[nodiscard]] std::string_view ending() const { return ending_; }

 private:
  bool refill();

  Stream& source_;
  Buffer buffer_;
  std::size_t position_ = 0;
  std::uint64_t number_ = 0;
  std::string_view ending_;
};

}  // namespace symbolicate
