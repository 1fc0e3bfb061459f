#pragma once

#include <optional>
#include <string_view>

#include "formats/profiles/reader.h"
#include "symbolicate/error.h"

// Well-known formats of profiles that are not read.
namespace symbolicate {

/// Says what a file is, and what to do about it.
class ForeignProfile : public Error {
 public:
  using Error::Error;
};

[[nodiscard]] bool is_foreign_profile(std::string_view head);
/// Throws `ForeignProfile`.
std::optional<Profile> refuse_foreign_profile(PeekStream& stream, const ReadContext& context);

}  // namespace symbolicate
