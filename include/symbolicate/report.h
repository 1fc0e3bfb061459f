#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/export.h"

namespace symbolicate {

struct Warning {
  std::string code{};  ///< Stable, for programs: "truncated", "late-start".
  std::string message{};
  bool note = false;  ///< Worth knowing, but no reason to distrust the result.

  bool operator==(const Warning&) const = default;
};

enum class ProfileStatus { ok, salvaged, failed };

struct ProfileReport {
  std::string input{};
  std::string member{};  ///< The path within a zip or directory; else empty.
  ProfileStatus status = ProfileStatus::ok;
  std::string error{};  ///< Why it failed.
  std::vector<std::string> outputs{};
  std::uint64_t samples = 0;
  std::vector<Warning> warnings{};
};

enum class ModuleStatus {
  resolved,     ///< Symbols of this very build were used.
  unverified,   ///< Symbols were used, but nothing proves that they are of this build.
  missing,      ///< No source has symbols for it.
  mismatch,     ///< Only symbols of other builds were found.
  ambiguous,    ///< Several files could be the one, and nothing decides.
  corrupt,      ///< Its symbol file is damaged.
  unreachable,  ///< A server that might have it did not answer.
};

/// A source that was asked for a module, and what came of it.
struct Attempt {
  std::string source{};
  std::string outcome{};
};

struct ModuleReport {
  std::string name{};
  std::string debug_id{};
  ModuleStatus status = ModuleStatus::missing;
  std::string source{};         ///< The source whose symbols were used; else empty.
  std::string file{};           ///< The file or archive member there.
  std::uint64_t addresses = 0;  ///< Distinct addresses that were looked up.
  std::uint64_t resolved = 0;   ///< How many of those have a symbol.
  double share = 0;             ///< Percent of all frames in modules that lie in this one.
  double unnamed_share = 0;     ///< The part of `share` that is left without a name.
  std::vector<Attempt> tried{};
  std::vector<Warning> warnings{};
  std::string cause{};   ///< Why it lacks names; empty if it lacks none.
  std::string remedy{};  ///< What would name them; likewise.
};

struct Report {
  /// Percent of frames with a name, over all samples, among the frames that lie in a module.
  double coverage = 100;
  std::string output{};  ///< Where the outputs are.
  std::vector<ProfileReport> profiles{};
  std::vector<ModuleReport> modules{};  ///< By falling `unnamed_share`.
  std::vector<Warning> warnings{};      ///< About the run as a whole.
  std::vector<std::string> errors{};    ///< Failures of no one profile, such as of the output zip.
  std::vector<std::string> failed_gates{};
};

/// The command line's verdict: 1 if anything failed, else 3 if a gate did, else 0.
[[nodiscard]] SYMBOLICATE_API int exit_code(const Report& report);
/// What `--report` writes.
[[nodiscard]] SYMBOLICATE_API std::string to_json(const Report& report);
/// Writes that to `path`, whole or not at all.
SYMBOLICATE_API void write_report(const Report& report, const std::string& path);
[[nodiscard]] SYMBOLICATE_API std::string_view to_string(ProfileStatus status);
[[nodiscard]] SYMBOLICATE_API std::string_view to_string(ModuleStatus status);

}  // namespace symbolicate
