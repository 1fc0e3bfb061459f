#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/json/document.h"
#include "model/profile.h"

// The small parts of a profile. Those that the processed format shares are read alike in both.
namespace symbolicate::gecko {

/// The root's `meta`, less its marker schemas.
[[nodiscard]] Meta read_meta(json::Value meta);
/// Adds those of a process's marker schemas that are not there yet.
void add_marker_schemas(json::Value schemas, Meta& meta);
/// The category that a frame's flags meant, before profiles listed their categories.
[[nodiscard]] CategoryIndex category_of_flags(std::uint32_t flags);

[[nodiscard]] std::vector<PausedRange> read_paused_ranges(json::Value ranges, double shift);

/// The window ids made up for pages that older versions know by docshell and history entry.
using DocShellIds = std::unordered_map<std::string, std::uint64_t>;
[[nodiscard]] std::string doc_shell_key(json::Value doc_shell, json::Value history);
void add_pages(json::Value pages, Profile& profile, DocShellIds& doc_shells);

/// Adds a process's counters, but not empty ones.
void add_counters(json::Value counters, ProcessIndex process, Profile& profile);
/// The members of a thread that are carried to the output as they are.
[[nodiscard]] std::vector<RawMember> read_thread_extras(json::Value thread);

}  // namespace symbolicate::gecko
