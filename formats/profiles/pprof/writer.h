#pragma once

#include "formats/profiles/writer.h"

namespace symbolicate {

/// Writes pprof's `profile.proto`, not yet gzipped.
void write_pprof(const Profile& profile, const WriteContext& context, Sink& out);

}  // namespace symbolicate
