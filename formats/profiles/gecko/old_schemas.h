#pragma once

#include "model/profile.h"

namespace symbolicate::gecko {

/// Describes the markers of a profile from before Gecko did so itself, in 2020. Without a schema
/// the viewer shows a marker's name and none of its text.
void add_schemas_of_old_markers(Meta& meta);

}  // namespace symbolicate::gecko
