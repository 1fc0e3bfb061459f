#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "symbolicate/export.h"
#include "symbolicate/source_access.h"

namespace symbolicate {

/// A profile, a zip or a directory of them, plain or gzipped, recognised by content.
struct Input {
  /// A path, a URL, or "-" for standard input.
  Input(std::string location) : name(std::move(location)) {}
  Input(const char* location) : name(location) {}
  /// Bytes in memory, which must outlive the call that reads them.
  Input(std::string label, std::string_view content) : name(std::move(label)), bytes(content) {}

  std::string name;
  std::optional<std::string_view> bytes{};
};

enum class Format { processed, original, folded, pprof, flamegraph, html, jslb };

/// Every format, under the name that the command line, C and Python have for it.
[[nodiscard]] SYMBOLICATE_API std::vector<std::pair<std::string_view, Format>> named_formats();

/// The part of each profile to keep. By default, all of it.
struct Selection {
  bool measured_only = false;  ///< The time between the harness's markers, less pauses.
  /// The time between markers of these two names, less pauses.
  std::optional<std::pair<std::string, std::string>> between{};
  std::string thread{};   ///< A regular expression, searched for in thread names.
  std::string process{};  ///< The same for process names, ids and sites.
  /// From and up to so many milliseconds after the profile's first sample.
  std::optional<std::pair<double, double>> range{};

  // These look at the stacks, once they have names. The lists are of regular expressions.
  std::vector<std::string> focus{};   ///< Keeps the samples whose stack has a match of each.
  std::vector<std::string> ignore{};  ///< Drops the samples whose stack has a match of any.
  std::vector<std::string> hide{};    ///< Removes matching frames; callers get their self time.
  bool no_inline = false;             ///< Inlined calls count as the function that holds them.
  bool collapse_recursion = false;    ///< A run of one function is one frame.
  bool js_only = false;               ///< Only the frames of scripts stay.
  bool no_idle = false;               ///< Drops the samples that are waiting.
};

/// Conditions whose failure is listed in `Report::failed_gates`.
struct Gates {
  std::optional<double> min_coverage{};  ///< Percent.
  bool require_verified = false;
};

/// What to symbolicate, and where the result goes.
struct Job {
  std::vector<Input> inputs{};
  /// A directory, a zip, a file, or "-" for standard output. Empty: a fresh temporary directory.
  std::string output{};
  /// If set, receives each output in order, and nothing is stored. `output` must then be empty.
  std::function<void(std::string_view name, std::string_view bytes)> on_output{};
  std::optional<Format> format{};  ///< Unset: what `output`'s ending implies, else `processed`.
  bool gzip = false;
  bool split_pages = false;  ///< One output for each page load or subtest.
  bool cpu = false;          ///< Weigh flame graphs by CPU time, where the profile has it.
  Selection selection{};
  Gates gates{};
  /// What to weigh by: "samples", "cpu", "js-allocations", a perf event. Empty: the file's default.
  std::string metric{};
  SourceAccess source{};  ///< The HTML report holds the sampled lines of these files.
};

}  // namespace symbolicate
