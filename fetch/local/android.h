#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fetch/local/candidate.h"
#include "fetch/symbol_source.h"

namespace symbolicate {

/// The ABI of the last folder or split APK in `path` that is called after one; else empty.
/// "arm" stands for both 32-bit ARM ABIs, which an installed app's paths do not tell apart.
[[nodiscard]] std::string_view abi_in_path(std::string_view path);

/// What is known of the ABI that a module ran as.
struct ExpectedAbi {
  /// From its own path, then `--abi`, then other modules' paths, then its architecture.
  ExpectedAbi(const Wanted& wanted, const Options& options);

  [[nodiscard]] bool admits(std::string_view other) const;

  std::string_view abi;
  std::string_view witness;  ///< Which of those says so.
};

/// What the choice of a module's file depends on in the rest of its profile. Empty with an id.
[[nodiscard]] std::string setting_of(const Wanted& wanted);

/// A warning, if the two are known to be for different processors.
[[nodiscard]] std::optional<Warning> doubt_architecture(const ModuleId& wanted,
                                                        const ModuleId& found);

/// For a module that no id ties to a file: drops the files that cannot have been what ran, or are
/// less likely by the module's path. Returns the miss, if none can be used.
[[nodiscard]] std::optional<Miss> keep_plausible(Candidates& candidates, const Wanted& wanted,
                                                 const SymbolContext& context);

}  // namespace symbolicate
