#pragma once

#include <optional>

#include "base/json/document.h"
#include "model/profile.h"

namespace symbolicate::apple {

/// The body of an .ips file: a crash, a stackshot of all processes, or a panic. Each stack becomes
/// one sample. Nothing if there is none.
[[nodiscard]] std::optional<Profile> read_crash_json(const json::Value& body);

}  // namespace symbolicate::apple
