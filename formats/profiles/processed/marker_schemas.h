#pragma once

#include <string>
#include <string_view>

#include "base/json/document.h"
#include "model/profile.h"

// The model keeps a marker schema as version 49 has it. Later versions spell it differently.
namespace symbolicate::processed {

[[nodiscard]] MarkerSchema read_marker_schema(json::Value schema);
/// The JSON of `meta.markerSchema` in the newest version.
[[nodiscard]] std::string newest_marker_schemas(const Meta& meta);
/// The same schema for markers of another type. It keeps the private fields that the viewer knows
/// by the type's name, and removes before an upload.
[[nodiscard]] MarkerSchema renamed(const MarkerSchema& schema, const std::string& name);

/// From version 72, the text of a marker about an extension has its id in a field of its own, so
/// that an upload can leave it out. Empty for any other marker.
[[nodiscard]] std::string extension_payload(const Thread& thread, const Marker& marker);

}  // namespace symbolicate::processed
