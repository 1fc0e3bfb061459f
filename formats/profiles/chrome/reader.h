#pragma once

#include <optional>
#include <string_view>

#include "base/json/document.h"
#include "formats/profiles/reader.h"

// What Chrome, Node and Deno record: a .cpuprofile, and the Trace Event Format.
namespace symbolicate::chrome {

/// Whether a file begins like either, so that it is a failure if it cannot be read.
[[nodiscard]] bool opens_like_profile(std::string_view head);
/// Whether it begins like a trace that is a bare array of events.
[[nodiscard]] bool is_event_array(std::string_view head);

/// Nothing for JSON of another kind.
[[nodiscard]] std::optional<Profile> read_json(const json::Document& document);

}  // namespace symbolicate::chrome
