#pragma once

#include "base/json/document.h"
#include "model/profile.h"

namespace symbolicate::gecko {

/// Turns Browsertime's `meta.visualMetrics` into markers on the main threads of the parent and of
/// the page. The viewer does that only for a raw profile.
void add_visual_progress(json::Value metrics, Profile& profile);

}  // namespace symbolicate::gecko
