#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/symbolicator.h"

namespace symbolicate {

/// What the command `lookup` does with a module: addresses in as text, and answers out as text.
struct LookupJob {
  /// In hex. If there are none, the lines of standard input are answered as they arrive.
  std::vector<std::string> addresses{};
  bool is_virtual = false;  ///< They are as `nm` prints them, and not module-relative.
  bool json = false;
  /// Receives whole answers, as soon as there are some.
  std::function<void(std::string_view)> on_text{};
  /// Receives each line that is meant for a person: "warning: …", "error: …".
  std::function<void(std::string_view)> on_message{};
};

/// Returns how many words of standard input were no addresses; each got an answer that says so.
/// Throws `UsageError` for such a word in `job.addresses`.
SYMBOLICATE_API std::uint64_t run_lookups(const Module& module, const LookupJob& job);

}  // namespace symbolicate
