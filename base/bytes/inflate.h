#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/bytes/stream.h"

namespace symbolicate {

[[nodiscard]] inline bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

/// The content of all members of a gzip stream. One that ends early `was_cut`; damage throws.
[[nodiscard]] std::unique_ptr<Stream> inflate_gzip(std::unique_ptr<Stream> source);

/// The content of a raw deflate stream, checked against `crc` at its end if that is given.
[[nodiscard]] std::unique_ptr<Stream> inflate_raw(std::unique_ptr<Stream> source,
                                                  std::optional<std::uint32_t> crc,
                                                  std::uint64_t size_hint);

/// The length of the raw deflate stream at the start of `bytes`; nothing if it does not end there.
[[nodiscard]] std::optional<std::size_t> deflate_stream_length(std::string_view bytes,
                                                               std::uint64_t limit);

/// Continues the CRC-32 of zip, gzip and debug links; start from 0.
[[nodiscard]] std::uint32_t update_crc32(std::uint32_t crc, std::string_view bytes);

}  // namespace symbolicate
