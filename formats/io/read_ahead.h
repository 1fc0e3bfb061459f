#pragma once

#include <memory>

#include "formats/base/workers.h"
#include "formats/io/stream.h"

namespace symbolicate {

/// `source`, which must outlive the result, with its next piece read on a spare thread while the
/// last is used: one core inflates, and another parses.
[[nodiscard]] std::unique_ptr<Stream> read_ahead(Stream& source, Workers& workers);

}  // namespace symbolicate
