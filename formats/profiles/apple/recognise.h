#pragma once

#include <optional>
#include <string_view>

#include "formats/profiles/apple/lines.h"

namespace symbolicate::apple {

/// Which report a file is that begins with `head`. Any text may stand above the report, and its
/// header may be missing.
[[nodiscard]] std::optional<ReportKind> recognise_report(std::string_view head);

}  // namespace symbolicate::apple
