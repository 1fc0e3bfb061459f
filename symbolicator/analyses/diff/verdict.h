#pragma once

#include "symbolicate/analysis.h"
#include "symbolicator/views/document.h"

namespace symbolicate {

/// Bad for a significant rise, and good for a significant fall.
[[nodiscard]] Tone tone_of(const Change& change);
/// "slower", "faster", "within noise" or "cannot tell".
[[nodiscard]] Cell verdict_of(const Change& change);
/// The headline, in our own words alone.
[[nodiscard]] Cell verdict_of(const Comparison& comparison);

}  // namespace symbolicate
