#pragma once

#include <memory>
#include <string_view>

#include "base/bytes/stream.h"

namespace symbolicate {

[[nodiscard]] inline bool is_szip(std::string_view head) { return head.starts_with("SeZz"); }

/// The content of a "seekable zlib stream", in which Firefox for Android packed its libraries.
/// Damage throws, as far as a format without a checksum shows it, and so does an early end.
[[nodiscard]] std::unique_ptr<Stream> decode_szip(std::unique_ptr<Stream> source);

}  // namespace symbolicate
