#pragma once

#include "formats/profiles/writer.h"

namespace symbolicate {

/// "process;thread;outermost;…;innermost COUNT" for each distinct stack, sorted by bytes.
void write_folded(const Profile& profile, const WriteContext& context, Sink& out);

}  // namespace symbolicate
