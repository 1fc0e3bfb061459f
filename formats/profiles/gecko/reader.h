#pragma once

#include <memory>

#include "formats/profiles/gecko/layout.h"
#include "formats/profiles/gecko/location.h"
#include "formats/profiles/reader.h"

namespace symbolicate::gecko {

/// Reads a document for whose root `is_gecko` holds.
[[nodiscard]] Profile read_json(std::shared_ptr<const json::Document> document,
                                const ReadContext& context);

/// The format of 2012, with a line for each frame.
[[nodiscard]] bool is_text_format(std::string_view head);
[[nodiscard]] std::optional<Profile> read_text(PeekStream& stream, const ReadContext& context);
/// The same from text that is whole in memory, with the names of the wrapper that held it.
[[nodiscard]] Profile read_text(Buffer text, const GivenNames& names, const ReadContext& context);

/// Gives samples that have no times some that keep their order, and sorts the thread by time.
/// Returns whether it had times.
bool settle_times(Thread& thread, double interval);

}  // namespace symbolicate::gecko
