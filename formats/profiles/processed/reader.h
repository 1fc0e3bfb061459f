#pragma once

#include <memory>

#include "base/json/document.h"
#include "formats/profiles/reader.h"

namespace symbolicate::processed {

[[nodiscard]] bool is_processed(json::Value root);
/// Reads a document for whose root `is_processed` holds.
[[nodiscard]] Profile read_json(const std::shared_ptr<const json::Document>& document,
                                const ReadContext& context);

[[nodiscard]] bool is_jslb(std::string_view head);
/// Gives nothing for a container that holds something other than a profile.
[[nodiscard]] std::optional<Profile> read_jslb(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate::processed
