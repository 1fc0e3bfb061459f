#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/profile.h"

namespace symbolicate::test {

/// The path of a file in `testdata/`.
std::string testdata(std::string_view name);
/// The path of a file in the public conformance data. Without that, says so and gives nothing.
std::optional<std::string> conformance(std::string_view name);
/// A file's content, inflated if it is gzip.
std::string read_file(const std::string& path);
/// Reads a profile, without resolving it. Throws Error if `bytes` are none.
Profile profile_of(std::string_view bytes);
/// The profile in the `folded` format.
std::string folded(const Profile& profile);

}  // namespace symbolicate::test
