#pragma once

#include <string_view>

#include "base/json/document.h"
#include "model/profile.h"

namespace symbolicate::chrome {

/// One event of the Trace Event Format. Times are in microseconds.
struct TraceEvent {
  json::Value name{};
  std::string_view categories{};  ///< Joined by commas, and still escaped.
  char phase = 0;
  json::Value pid{};
  json::Value tid{};
  /// With its name, it tells which events belong together.
  std::string_view id{};
  bool id_is_global = false;  ///< Else it holds within its process.
  double time = no_value;
  double duration = no_value;
  json::Value args{};

  [[nodiscard]] bool is_named(std::string_view text) const {
    return name.raw().size() == text.size() + 2 && name.raw().substr(1).starts_with(text);
  }
};

[[nodiscard]] TraceEvent take_event(json::Cursor& cursor);

}  // namespace symbolicate::chrome
