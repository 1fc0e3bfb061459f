#pragma once

#include <optional>
#include <vector>

#include "formats/profiles/pprof/message.h"
#include "formats/profiles/reader.h"

namespace symbolicate::pprof {

[[nodiscard]] std::optional<Profile> read(PeekStream& stream, const ReadContext& context);

/// The profile that a message stands for, with the `warnings` that reading the message gave.
[[nodiscard]] Profile to_profile(Message message, std::vector<Warning> warnings,
                                 bool with_rewriter);

}  // namespace symbolicate::pprof
