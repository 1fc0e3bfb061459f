#pragma once

#include <span>

#include "base/json/document.h"
#include "model/profile.h"

// What Gecko records beside its threads, and the processed format has a place for.
namespace symbolicate::gecko {

/// A process's `sources`. The result is the profile's index of each of its rows.
[[nodiscard]] std::vector<SourceIndex> add_sources(json::Value table, Profile& profile);
/// A process's `profilerOverhead`.
[[nodiscard]] Overhead read_overhead(json::Value overhead, double shift);
/// `meta.extensions`, as rows or as columns.
[[nodiscard]] std::vector<Extension> read_extensions(json::Value table);
/// Adds the entries of a `profilingLog`, one for each process.
void add_profiling_log(json::Value log, Profile& profile);

/// Our own member of `meta`, in raw and processed profiles: what was wrong with a recording, which
/// can no longer be told from a file that we have mended.
inline constexpr std::string_view carried_warnings_key = "recordingWarnings";
[[nodiscard]] std::vector<Warning> read_carried_warnings(json::Value meta);
/// The JSON of that member; empty if there is nothing to carry.
[[nodiscard]] std::string carried_warnings_json(std::span<const Warning> warnings);

}  // namespace symbolicate::gecko
