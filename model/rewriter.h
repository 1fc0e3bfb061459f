#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes/sink.h"
#include "model/indices.h"
#include "model/symbols.h"

namespace symbolicate {

/// What was found for the addresses in a profile's frames, by index into `Profile::libraries`.
using ProfileSymbols = IndexedVector<LibraryIndex, Symbols>;

/// Writes a profile's source text again, with names in place of addresses and all else unchanged.
class Rewriter {
 public:
  virtual ~Rewriter() = default;
  virtual void write(const ProfileSymbols& symbols, Sink& out) const = 0;
};

}  // namespace symbolicate
