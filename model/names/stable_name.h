#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// The name that a function or label has in every build, run and JIT tier: demangled, and without
/// hashes, clone suffixes, versions, tiers, positions, ports and cache-busters. A stable name is
/// its own stable name. `file` is its source or script, if that is known, since `main.cold` is a
/// part of `main` in C and a function of its own in Go.
[[nodiscard]] std::string stable_name(std::string_view name, std::string_view file = {});

/// `text`, with each URL in it as it is in every run: without its port and its cache-busters.
[[nodiscard]] std::string stable_urls(std::string_view text);

/// Whether only its position tells a script function of this name from its neighbours.
[[nodiscard]] bool is_anonymous(std::string_view name);

}  // namespace symbolicate
