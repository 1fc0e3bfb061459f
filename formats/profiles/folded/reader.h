#pragma once

#include <optional>

#include "formats/profiles/reader.h"

namespace symbolicate {

/// "outermost;…;innermost COUNT" lines have no signature, so this is true of most text.
[[nodiscard]] bool may_be_folded(std::string_view head);
/// Gives nothing for text of which most lines are something else.
[[nodiscard]] std::optional<Profile> read_folded(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
