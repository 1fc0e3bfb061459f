#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes/buffer.h"

namespace symbolicate::etl {

/// Inflates buffers by one of the methods of [MS-XCA].
class Inflater {
 public:
  /// `method` is the log's: 2 for LZNT1, 4 for XPRESS Huffman, else plain XPRESS.
  explicit Inflater(std::uint32_t method) : method_(method) {}

  /// The content, which should have `size` bytes, until the next call. Empty if `packed` is
  /// damaged.
  std::string_view inflate(std::string_view packed, std::size_t size);

 private:
  std::uint32_t method_;
  Buffer input_;
  Buffer output_;
};

}  // namespace symbolicate::etl
