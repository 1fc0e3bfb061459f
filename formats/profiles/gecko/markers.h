#pragma once

#include <functional>
#include <optional>

#include "formats/profiles/gecko/meta.h"
#include "formats/profiles/gecko/payload.h"
#include "model/profile.h"

namespace symbolicate::gecko {

/// Turns one thread's markers into those of the processed format.
struct MarkerConverter {
  Thread& thread;
  unsigned version;  ///< Of the Gecko format.
  double shift;      ///< From the process's clock to the profile's.
  const DocShellIds& doc_shells;
  /// The time that it gives is on the process's clock.
  std::function<MarkerCause(const Backtrace&)> read_cause;

  /// Adds a marker with a phase, as from version 20. It may become an allocation instead.
  void add(const Marker& marker, Payload& payload) const;
  /// Adds a marker of an older version, which has one time and leaves the rest to its payload.
  void add_unphased(Marker marker, double time, Payload& payload) const;
};

}  // namespace symbolicate::gecko
