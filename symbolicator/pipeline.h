#pragma once

#include <functional>
#include <span>
#include <string>

#include "model/profile.h"
#include "model/rewriter.h"
#include "symbolicate/analysis.h"
#include "symbolicator/inputs.h"
#include "symbolicator/session.h"

namespace symbolicate {

/// One profile on its way through the pipeline.
struct Item {
  std::size_t index;  ///< Of its file in `Batch::files`, which is also the order of the report.
  const InputFile& file;
  Profile& profile;
  const ProfileSymbols& symbols;  ///< For its rewriter, once the profile is resolved.
  ProfileReport& report;
};

/// What to do with each profile. The steps run on several threads, each on its own profile, and an
/// Error in one fails that profile alone.
struct Steps {
  Selection selection{};
  Gates gates{};
  bool for_rewriting = false;
  /// What the profiles will be weighed by. One that lacks it fails; if all do, it is a usage error.
  std::string metric{};
  Expectations expected{};
  /// Optional: sees the profile whole, as it was read.
  std::function<void(Item&)> inspect{};
  /// Takes the selected part, symbolicated. It may move from the profile.
  std::function<void(Item&)> consume{};
  /// Optional: called for each profile that was consumed, one at a time and in order.
  std::function<void(std::size_t index, ProfileReport&)> commit{};
  /// Each is written whole as pprof: see `ReadContext`.
  bool for_pprof = false;
};

/// The name of the metric that a job asks for; empty for each profile's default.
[[nodiscard]] std::string wanted_metric(const std::string& metric, bool cpu);

/// Reads, checks, selects, symbolicates and hands on each profile of a batch.
[[nodiscard]] Report process_batch(Session& session, const Batch& batch, const Steps& steps);

}  // namespace symbolicate
