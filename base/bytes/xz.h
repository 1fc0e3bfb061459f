#pragma once

#include <memory>
#include <string_view>

#include "base/bytes/stream.h"

namespace symbolicate {

[[nodiscard]] inline bool is_xz(std::string_view head) {
  return head.starts_with(std::string_view("\xfd\x37zXZ\0", 6));
}

/// The content of an XZ stream. Damage throws, and so does an early end.
[[nodiscard]] std::unique_ptr<Stream> decode_xz(std::unique_ptr<Stream> source);

}  // namespace symbolicate
