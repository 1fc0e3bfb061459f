#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/sink.h"
#include "base/json/writer.h"
#include "symbolicate/report.h"

namespace symbolicate {

/// A warning or failure, and the profile that it concerns, if any.
struct Notice {
  std::string profile;
  Warning warning;
};

/// "run.zip: a/cycle_1.json".
[[nodiscard]] std::string label_of(const ProfileReport& profile);
/// Its failure, if it failed, and its warnings.
[[nodiscard]] std::vector<Notice> notices_of(const ProfileReport& profile);
void write_notices(json::Writer& out, std::span<const Notice> notices);
/// Writes the member "report": every failure and warning, and how well each module was named.
void write_health(json::Writer& out, const Report& report);

/// One page that needs nothing else, and may load nothing else. Its script shows `data`.
void write_html(std::string_view title, std::string_view data, Sink& out);

}  // namespace symbolicate
