#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace symbolicate {

/// Turns text into UTF-8 with the system's tables, piece by piece.
class Decoder {
 public:
  /// "UTF-16" takes its byte order from the mark. Throws UsageError for an unknown encoding.
  explicit Decoder(const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Sets `text`, with U+FFFD for what cannot be decoded, and returns how many of `bytes` that
  /// took. The rest begin a character, and must begin the next piece.
  std::size_t decode(std::string_view bytes, std::string& text);

 private:
  struct Native;
  std::unique_ptr<Native> native_;
};

}  // namespace symbolicate
