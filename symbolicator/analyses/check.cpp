#include <algorithm>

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
  Session session(symbolicator);
  const Batch batch = open_inputs(session, job.inputs);
  Report report = process_batch(
      session, batch, {.gates = job.gates, .expected = job.expected, .consume = [](Item&) {}});
  for (const ProfileReport& profile : report.profiles) {
    if (const std::string faults = faults_in(profile.warnings); !faults.empty()) {
      report.failed_gates.push_back(profile.input +
                                    (profile.member.empty() ? "" : ": " + profile.member) +
                                    " cannot be trusted: " + faults);
    }
  }
  return report;
}

}  // namespace symbolicate
