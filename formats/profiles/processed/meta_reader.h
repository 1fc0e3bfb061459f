#pragma once

#include "formats/profiles/processed/table_reader.h"

namespace symbolicate::processed {

/// `meta`, with its marker schemas as version 49 has them.
[[nodiscard]] Meta read_meta(json::Value meta);

/// By marker type, as JSON text, the payload fields that are indices of strings.
[[nodiscard]] decltype(Surroundings::string_fields) string_fields_of(json::Value schemas);

/// The members of a thread that are carried to the output as they are.
[[nodiscard]] std::vector<RawMember> read_thread_extras(json::Value thread);

}  // namespace symbolicate::processed
