#pragma once

#include "formats/profiles/reader.h"

namespace symbolicate {

[[nodiscard]] bool is_json_object(std::string_view head);
/// Reads whichever of the JSON formats this is. Their keys come in any order, so that takes all of
/// the text. Gives nothing for JSON of another kind.
[[nodiscard]] std::optional<Profile> read_json_profile(PeekStream& stream,
                                                       const ReadContext& context);

}  // namespace symbolicate
