#pragma once

#include <string>

#include "model/profile.h"

namespace symbolicate::processed {

/// The JSON that tells the viewer how to draw a counter. Before version 62 it went by the category.
[[nodiscard]] std::string counter_display(const Counter& counter);

}  // namespace symbolicate::processed
