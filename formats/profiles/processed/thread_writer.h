#pragma once

#include "base/bytes/sink.h"
#include "model/profile.h"

namespace symbolicate::processed {

/// Writes a thread's tables and strings, as further members of its object.
void write_thread_tables(const Profile& profile, const Thread& thread, Sink& out);

}  // namespace symbolicate::processed
