#pragma once

#include "model/profile.h"
#include "model/rewriter.h"
#include "symbolicator/session.h"
#include "symbolicator/tally.h"

namespace symbolicate {

/// Looks up every address in a profile's frames, names the frames, and tells the tally.
/// `own_sources` came with the profile. The answers are returned only if it has a rewriter.
[[nodiscard]] ProfileSymbols resolve(Session& session, const SourceChain& own_sources,
                                     Profile& profile, Tally& tally);

}  // namespace symbolicate
