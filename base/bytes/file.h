#pragma once

#include <memory>

#include "base/bytes/stream.h"
#include "base/os/file.h"
#include "base/os/paths.h"

// Files as streams.
namespace symbolicate {

[[nodiscard]] std::unique_ptr<Stream> stream_of(File file);
/// Writes the rest of `stream` to `file`.
void copy_stream(Stream& stream, const File& file);

}  // namespace symbolicate
