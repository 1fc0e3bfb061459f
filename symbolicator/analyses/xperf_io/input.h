#pragma once

#include <string_view>

#include "base/bytes/text_stream.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/analyses/xperf_io/activity.h"

namespace symbolicate::io {

inline constexpr std::string_view empty_trace_causes =
    "xperf was not run as an administrator, or mozprofilerprobe.mof is not registered";

/// One file, unpacked and without its byte-order mark.
[[nodiscard]] UnmarkedText open_text(const Input& input, const Options& options);

/// Gives `activity` the events of a dump, of an .etl trace, or of the one that a zip or a folder
/// holds. `trace` gets their strings, the clock and the warnings.
void read_activity(const Symbolicator& symbolicator, const Input& input, etl::Trace& trace,
                   Activity& activity);

}  // namespace symbolicate::io
