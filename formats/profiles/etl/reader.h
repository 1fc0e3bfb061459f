#pragma once

#include <optional>
#include <span>

#include "formats/profiles/etl/trace.h"
#include "formats/profiles/reader.h"

namespace symbolicate {
namespace etl {

/// Reads the .etl file in `stream`, and the other files of its recording. Events are in time order.
[[nodiscard]] Trace read_trace(PeekStream& stream, std::span<const FileRef> parts, Purpose purpose,
                               const Options& options);

}  // namespace etl

/// Reads the samples and markers of an .etl file. Gives nothing, among other files, for one
/// without.
[[nodiscard]] std::optional<Profile> read_etl(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
