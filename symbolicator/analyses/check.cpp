#include <algorithm>
#include <cmath>

#include "symbolicate/analysis.h"
#include "symbolicator/pipeline.h"

namespace symbolicate {
namespace {

/// The codes of the warnings that are more than notes, each once.
std::string faults_in(const std::vector<Warning>& warnings) {
  std::vector<std::string_view> codes;
  std::string list;
  for (const Warning& warning : warnings) {
    if (!warning.note && std::ranges::count(codes, warning.code) == 0) {
      codes.emplace_back(warning.code);
      list += (list.empty() ? "" : ", ") + warning.code;
    }
  }
  return list;
}

}  // namespace

Report check(const Symbolicator& symbolicator, const CheckJob& job) {
  if (!std::isfinite(job.expected.gap_milliseconds) || !std::isfinite(job.expected.gap_intervals)) {
    throw UsageError("the length of a hole must be a number");
  }
  Session session(symbolicator);
  const Batch batch = open_inputs(session, job.inputs);
  Report report = process_batch(session, batch,
                                {.selection = job.selection,
                                 .gates = job.gates,
                                 .expected = job.expected,
                                 .consume = [](Item&) {}});
  const auto is_allowed = [&](const Warning& warning) {
    return std::ranges::count(job.allow, warning.code) > 0;
  };
  for (const Warning& warning : report.warnings) {
    // A profile that was skipped was not checked.
    if (warning.code == "unread-format" && !is_allowed(warning)) {
      report.failed_gates.push_back(warning.message);
    }
  }
  for (ProfileReport& profile : report.profiles) {
    for (Warning& warning : profile.warnings) {
      warning.note = warning.note || is_allowed(warning);
    }
    if (const std::string faults = faults_in(profile.warnings); !faults.empty()) {
      report.failed_gates.push_back(profile.input +
                                    (profile.member.empty() ? "" : ": " + profile.member) +
                                    " cannot be trusted: " + faults);
    }
  }
  return report;
}

}  // namespace symbolicate
