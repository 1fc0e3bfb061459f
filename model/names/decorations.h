#pragma once

#include <optional>
#include <string>
#include <string_view>

/// The two halves of `stable_name`.
namespace symbolicate {

/// Without what compilers and linkers add. `dots_are_scopes` holds for Go and for scripts.
[[nodiscard]] std::string without_native_decorations(std::string_view name, bool dots_are_scopes);

/// Without the tier and the position that a JIT or a profiler adds; nothing if it has neither.
[[nodiscard]] std::optional<std::string> without_jit_decorations(std::string_view name);

}  // namespace symbolicate
