#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes/sink.h"

// Single JSON values straight into a sink, for the tables that are most of a profile.
namespace symbolicate::json {

void emit_integer(Sink& out, std::uint64_t value);
/// The shortest text that reads back as `value`; null for NaN and infinities.
void emit_number(Sink& out, double value);
/// Milliseconds, to the nanosecond: finer digits are only the noise of floating point.
void emit_time(Sink& out, double value);
/// Any bytes; what is not UTF-8 becomes U+FFFD.
void emit_string(Sink& out, std::string_view text);

/// A value that is JSON text already, but may not be UTF-8.
void emit_raw(Sink& out, std::string_view json);

/// What `emit_time` writes.
[[nodiscard]] std::string time_text(double value);

}  // namespace symbolicate::json
