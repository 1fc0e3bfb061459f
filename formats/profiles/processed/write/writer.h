#pragma once

#include <string>
#include <vector>

#include "formats/profiles/writer.h"

namespace symbolicate {

/// The Firefox Profiler's format as JSON, at `stable_version`.
void write_processed(const Profile& profile, const WriteContext& context, Sink& out);
/// The same in its binary container, at `newest_version`.
void write_jslb(const Profile& profile, const WriteContext& context, Sink& out);

/// What a profile has and the format has no place for, each as a sentence.
[[nodiscard]] std::vector<std::string> left_out_of_processed(const Profile& profile);
[[nodiscard]] std::vector<std::string> left_out_of_jslb(const Profile& profile);

}  // namespace symbolicate
