#pragma once

#include <string_view>

#include "base/bytes/sink.h"
#include "model/profile.h"

namespace symbolicate::processed {

/// How the tables that are written with a thread number what its events refer to.
class EventNumbering {
 public:
  virtual ~EventNumbering() = default;
  /// `no_index` for none.
  virtual Index stack(StackIndex own) = 0;
  virtual Index string(MarkerStringIndex own) = 0;
  /// Valid until the next call.
  virtual std::string_view payload(const Marker& marker) = 0;
};

struct EventFormat {
  unsigned version;
  std::string_view shown_metric;
};

/// Writes a thread's samples, markers and allocations as members, each with a comma before it.
void write_events(const Profile& profile, const Thread& thread, const EventFormat& format,
                  EventNumbering& numbering, Sink& out);

}  // namespace symbolicate::processed
