#pragma once

#include <functional>
#include <string>
#include <vector>

#include "symbolicator/transforms/landmarks.h"

namespace symbolicate {

/// One page load or subtest of a profile, up to the next one.
struct Part {
  Span span{};
  std::string name{};     ///< "NN-host-path": safe as a file name, and unique in its profile.
  std::string title{};    ///< The same for a person, with any characters.
  std::string subject{};  ///< The URL or the subtest alone, which is the same in every run.
};

/// Where a profile divides; none if it has no boundaries. Takes the profile whole, since a
/// selection may drop the thread that has the markers.
[[nodiscard]] std::vector<Part> find_parts(const Profile& profile);

/// Says in `warnings` what the parts leave out. If there are none, it adds one without a name, for
/// the whole.
void settle_parts(const Profile& profile, std::vector<Part>& parts, std::vector<Warning>& warnings);

/// Calls `take` with each part of `profile`, one at a time; or, if there are no parts, with the
/// profile itself and a part without a name. Says in `warnings` what was left out or left whole.
void split(const Profile& profile, std::vector<Part> parts, std::vector<Warning>& warnings,
           const std::function<void(const Profile&, const Part&)>& take);

}  // namespace symbolicate
