#pragma once

#include "formats/profiles/writer.h"

namespace symbolicate {

/// The Firefox Profiler's processed format, version 49: its tables and strings are per
/// thread as Gecko's are, so that the string indices in marker payloads stay valid.
void write_processed(const Profile& profile, const WriteContext& context, Sink& out);

}  // namespace symbolicate
